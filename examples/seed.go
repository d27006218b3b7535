package examples

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/interlock/interlock/internal/base/sqldb"
)

// Seed runs the example's SQL scripts with data as their :data parameter. It returns the files that they make,
// by their paths in the operator's folder.
//
// It works in a temporary directory, so that data which the scripts refuse leaves nothing behind.
func (e Example) Seed(ctx context.Context, data string) (map[string][]byte, error) {
	scratch, err := os.MkdirTemp("", "interlock-seed-")
	if err != nil {
		return nil, fmt.Errorf("creating a temporary directory: %w", err)
	}
	defer os.RemoveAll(scratch)

	path := filepath.Join(scratch, "seed.db")
	db := sqldb.OpenSQLite(path, sqldb.Create)
	seeded, err := e.runScripts(ctx, db, data)
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	database, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the example's database: %w", err)
	}
	seeded["data/"+e.Name+".db"] = database
	return seeded, nil
}

// runScripts fills the database, and returns tickets.jsonl if the example has a query for it.
func (e Example) runScripts(ctx context.Context, db *sql.DB, data string) (map[string][]byte, error) {
	script, err := fs.ReadFile(e.Files(), e.Name+".sql")
	if err != nil {
		return nil, fmt.Errorf("reading the example's script: %w", err)
	}
	if _, err := db.ExecContext(ctx, string(script), sql.Named("data", data)); err != nil {
		return nil, err // the script's own message tells the operator what is wrong with the data
	}
	query, err := fs.ReadFile(e.Files(), "tickets.sql")
	if errors.Is(err, fs.ErrNotExist) {
		return map[string][]byte{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the example's query for tickets: %w", err)
	}
	tickets, err := queryLines(ctx, db, string(query))
	if err != nil {
		return nil, fmt.Errorf("generating the example's tickets: %w", err)
	}
	return map[string][]byte{"tickets.jsonl": tickets}, nil
}

// queryLines runs a query with one text column, and returns a line for each row.
func queryLines(ctx context.Context, db *sql.DB, query string) ([]byte, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var text []byte
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return nil, err
		}
		text = fmt.Appendln(text, line)
	}
	return text, rows.Err()
}
