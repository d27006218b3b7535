package writing

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The table in the tenant's own database that makes a write happen once. It records refusals too,
// so that a slow replica can't make a write that another has reported as failed. Of two that race,
// the key lets one commit; the other's next attempt reads that result.
const (
	createEffects = `CREATE TABLE IF NOT EXISTS interlock_effects (
		effect_key  TEXT PRIMARY KEY,
		format      INTEGER NOT NULL,
		call_digest TEXT NOT NULL,
		result      TEXT NOT NULL
	)`
	selectEffect = `SELECT call_digest, result FROM interlock_effects WHERE effect_key = $1`
	insertEffect = `INSERT INTO interlock_effects (effect_key, format, call_digest, result) VALUES ($1, 1, $2, $3)`
)

// transact commits a write together with its record. Whoever repeats a ticket's step gets its first result.
func transact(ctx context.Context, db *backend.Database, call tool.Call) (*pb.WriteResult, error) {
	tx, err := db.Begin(ctx, call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	result, err := once(ctx, db, tx, call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	if err = tx.Commit(); sqldb.Refused(err) { // a deferred constraint
		return nil, &backend.NotApplied{Err: call.Failf("%v", err)}
	}
	return result, err
}

func once(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call) (*pb.WriteResult, error) {
	if err := ensureTable(ctx, db, tx); err != nil {
		return nil, fmt.Errorf("creating the table interlock_effects: %w", err)
	}
	key := tool.EffectKey(call.Tenant, call.Ticket, call.Step)
	content := yamlfile.Version(call.Tool.Name, call.Customer, call.WireArgs().AsMap())
	result := &pb.WriteResult{}
	var earlierContent, earlierResult string
	switch err := tx.QueryRowContext(ctx, selectEffect, key).Scan(&earlierContent, &earlierResult); {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return nil, err
	case earlierContent != content:
		return nil, call.Failf("the database has another write by this step of a ticket with this id")
	default:
		return result, protojson.Unmarshal([]byte(earlierResult), result)
	}

	if _, err := tx.ExecContext(ctx, `SAVEPOINT effect`); err != nil {
		return nil, err
	}
	rows, err := run(ctx, db, tx, call)
	if sqldb.Refused(err) {
		err = call.Failf("%v", err)
	}
	if stop, ok := outcome.AsStop(err); ok {
		result.Failure = stop.Cause
		_, err = tx.ExecContext(ctx, `ROLLBACK TO SAVEPOINT effect`)
	}
	if err != nil {
		return nil, err
	}
	result.Rows = call.ToWire(rows)
	text, err := pb.JSON(result)
	if err == nil {
		_, err = tx.ExecContext(ctx, insertEffect, key, content, string(text))
	}
	return result, err
}

// ensureTable looks first on PostgreSQL, where even IF NOT EXISTS needs the right to create tables.
func ensureTable(ctx context.Context, db *backend.Database, tx *sql.Tx) (err error) {
	exists := false
	if db.IsPostgres {
		err = tx.QueryRowContext(ctx, `SELECT to_regclass('interlock_effects') IS NOT NULL`).Scan(&exists)
	}
	if err == nil && !exists {
		_, err = tx.ExecContext(ctx, createEffects)
	}
	return err
}

func run(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call) ([]value.Row, error) {
	var raw []map[string]any
	for _, s := range call.Tool.SQL.Writes {
		var matched int64
		var err error
		if s.GivesRows() {
			raw, err = tool.Query(ctx, tx, s.Text, db.Args(call, s))
			matched = int64(len(raw))
		} else {
			matched, err = affected(tx.ExecContext(ctx, s.Text, db.Args(call, s)...))
		}
		if err != nil {
			return nil, err
		}
		if matched == 0 {
			return nil, call.Failf("the write matched no row")
		}
	}
	return call.Result(raw)
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
