package main

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/sqldb"
)

// rowsQuery writes every row of the store as store.rows does.
const rowsQuery = `
	SELECT concat_ws('|', 'user', id, email, address1, address2, city, state, zip, country) FROM users
	UNION ALL SELECT concat_ws('|', 'method', user_id, id, kind, coalesce(balance_minor, 0)) FROM payment_methods
	UNION ALL SELECT concat_ws('|', 'variant', id, product_id, iif(available, 'true', 'false'), price_minor) FROM variants
	UNION ALL SELECT concat_ws('|', 'order', id, user_id, status, address1, address2, city, state, zip, country,
		coalesce(cancel_reason, ''), coalesce(settle_with, ''), coalesce(due_minor, 0)) FROM orders
	UNION ALL SELECT concat_ws('|', 'item', order_id, line, item_id, price_minor, iif(coming_back, 'true', 'false'),
		coalesce(replacement, '')) FROM order_items
	UNION ALL SELECT concat_ws('|', 'payment', order_id, row_number() OVER (PARTITION BY order_id ORDER BY id),
		method_id, amount_minor) FROM payments`

// rows returns the set of rows that a database with this store's contents has.
func (s store) rows() map[string]bool {
	rows := map[string]bool{}
	add := func(format string, args ...any) { rows[fmt.Sprintf(format, args...)] = true }
	for id, u := range s.Users {
		add("user|%s|%s|%s", id, u.Email, u.Address.cells())
		for methodID, m := range u.Methods {
			add("method|%s|%s|%s|%d", id, methodID, m.Source, m.Balance)
		}
	}
	for id, v := range s.variants {
		add("variant|%s|%s|%t|%d", id, v.product, v.Available, v.Price)
	}
	for id, o := range s.Orders {
		add("order|%s|%s|%s|%s|%s|%s|%d", id, o.UserID, o.Status, o.Address.cells(), o.cancelReason, o.settleWith, o.due)
		for i, it := range o.Items {
			add("item|%s|%d|%s|%d|%t|%s", id, i+1, it.ID, it.Price, it.comingBack, it.replacement)
		}
		for i, p := range o.Payments {
			add("payment|%s|%d|%s|%d", id, i+1, p.Method, p.signed())
		}
	}
	return rows
}

func (a address) cells() string {
	return a.Address1 + "|" + a.Address2 + "|" + a.City + "|" + a.State + "|" + a.Zip + "|" + a.Country
}

// A database is the store's, which the services have open too.
type database struct{ *sql.DB }

var tables = []string{"users", "payment_methods", "variants", "orders", "order_items", "payments"}

// openDatabase keeps a copy of the tables on the pool's one connection, for reset.
func openDatabase(ctx context.Context, path string) (database, error) {
	db := database{sqldb.OpenSQLite(path, sqldb.ReadWrite)}
	script := "PRAGMA foreign_keys = OFF;" // with them on, emptying a table searches the other tables for each of its rows
	for _, table := range tables {
		script += fmt.Sprintf("CREATE TEMP TABLE fresh_%s AS SELECT * FROM %[1]s;", table)
	}
	if _, err := db.ExecContext(ctx, script); err != nil {
		_ = db.Close()
		return database{}, fmt.Errorf("copying the store's tables: %w", err)
	}
	return db, nil
}

// reset puts every row back as init loaded it.
func (db database) reset(ctx context.Context) error {
	return sqldb.Transact(ctx, db.DB, func(tx *sql.Tx) error {
		for _, table := range tables {
			script := fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM fresh_%[1]s", table)
			if _, err := tx.ExecContext(ctx, script); err != nil {
				return fmt.Errorf("resetting the table %s: %w", table, err)
			}
		}
		return nil
	})
}

// differences lists the rows that only the database has, and those that only want has.
func (db database) differences(ctx context.Context, want store) ([]string, error) {
	rows, err := db.QueryContext(ctx, rowsQuery)
	if err != nil {
		return nil, fmt.Errorf("querying the store's rows: %w", err)
	}
	defer rows.Close()
	var differences []string
	unseen := want.rows()
	for rows.Next() {
		var row string
		if err := rows.Scan(&row); err != nil {
			return nil, fmt.Errorf("reading a row of the store: %w", err)
		}
		if !unseen[row] {
			differences = append(differences, "has "+row)
		}
		delete(unseen, row)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("reading the store's rows: %w", err)
	}
	for _, row := range slices.Sorted(maps.Keys(unseen)) {
		differences = append(differences, "lacks "+row)
	}
	return differences, nil
}
