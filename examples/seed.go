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

// Seed returns the files that the example's scripts make from data, by their paths in its folder.
// It works elsewhere, so that data which the scripts refuse leaves nothing behind.
func (e Example) Seed(ctx context.Context, data string) (map[string][]byte, error) {
	script, err := fs.ReadFile(e.Files(), e.Name+".sql")
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "interlock-seed-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path, made := filepath.Join(scratch, "seed.db"), map[string][]byte{}
	db := sqldb.OpenSQLite(path, sqldb.Create)
	_, err = db.ExecContext(ctx, string(script), sql.Named("data", data))
	if query, absent := fs.ReadFile(e.Files(), "tickets.sql"); err == nil && absent == nil {
		made["tickets.jsonl"], err = lines(ctx, db, string(query))
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	made["data/"+e.Name+".db"], err = os.ReadFile(path)
	return made, err
}

func lines(ctx context.Context, db *sql.DB, query string) ([]byte, error) {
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
