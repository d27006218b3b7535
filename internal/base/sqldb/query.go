package sqldb

import (
	"context"
	"database/sql"

	"github.com/interlock/interlock/internal/base/limit"
)

// A Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Query returns a statement's rows, by column name. It stops just past limit.ResultRows, so that the caller can tell that there were more.
// It returns the database's errors as they are, because an outcome quotes a refusal.
func Query(ctx context.Context, db Querier, statement string, args []any) ([]map[string]any, error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all []map[string]any
	for len(all) <= limit.ResultRows && rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = &cells[i] // Scan replaces each pointer with its column's value
		}
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		row := make(map[string]any, len(columns))
		for i, name := range columns {
			row[name] = cells[i]
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
