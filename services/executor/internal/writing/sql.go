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

// interlock_effects, in the tenant's own database, makes a write happen once. It stores each write's result in the write's
// own transaction. It stores failures too, so that a slow replica can't make a write that another has reported as failed.
// If two replicas race, the primary key lets one commit, and the other's next attempt reads that result.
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

// writeSQL commits a write together with its result. Whoever repeats a ticket's step gets the first result.
func writeSQL(ctx context.Context, db *backend.Database, call tool.Call) (*pb.WriteResult, error) {
	tx, err := db.Begin(ctx, call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	result, err := applyOnce(ctx, db, tx, call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	err = tx.Commit()
	if sqldb.Refused(err) { // by a deferred constraint
		return nil, &backend.NotApplied{Err: call.Failf("%v", err)}
	}
	if err != nil {
		return nil, fmt.Errorf("committing: %w", err)
	}
	return result, nil
}

// applyOnce returns the result that the database has for a write. If it has none, applyOnce makes the write and stores its result.
func applyOnce(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call) (*pb.WriteResult, error) {
	if err := ensureTable(ctx, db, tx); err != nil {
		return nil, fmt.Errorf("creating the table interlock_effects: %w", err)
	}
	key := tool.EffectKey(call.Tenant, call.Ticket, call.Step)
	digest := yamlfile.Version(call.Tool.Name, call.Customer, call.WireArgs().AsMap())

	var storedDigest, storedResult string
	err := tx.QueryRowContext(ctx, selectEffect, key).Scan(&storedDigest, &storedResult)
	if errors.Is(err, sql.ErrNoRows) {
		return applyAndStore(ctx, db, tx, call, key, digest)
	}
	if err != nil {
		return nil, fmt.Errorf("reading interlock_effects: %w", err)
	}
	if storedDigest != digest {
		return nil, call.Failf("the database has another write by this step of a ticket with this id")
	}
	result := &pb.WriteResult{}
	if err := protojson.Unmarshal([]byte(storedResult), result); err != nil {
		return nil, fmt.Errorf("decoding a result in interlock_effects: %w", err)
	}
	return result, nil
}

func applyAndStore(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call, key, digest string) (*pb.WriteResult, error) {
	result, err := apply(ctx, db, tx, call)
	if err != nil {
		return nil, err
	}
	text, err := pb.JSON(result)
	if err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	if _, err := tx.ExecContext(ctx, insertEffect, key, digest, string(text)); err != nil {
		return nil, fmt.Errorf("storing the result in interlock_effects: %w", err)
	}
	return result, nil
}

// apply runs a tool's statements. If they fail in a way that would recur, it undoes them and returns the failure as the result.
func apply(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call) (*pb.WriteResult, error) {
	if _, err := tx.ExecContext(ctx, `SAVEPOINT effect`); err != nil {
		return nil, fmt.Errorf("setting a savepoint: %w", err)
	}
	rows, err := runStatements(ctx, db, tx, call)
	if err == nil {
		return &pb.WriteResult{Rows: call.ToWire(rows)}, nil
	}
	if sqldb.Refused(err) {
		err = call.Failf("%v", err)
	}
	stop, stopped := outcome.AsStop(err)
	if !stopped {
		return nil, fmt.Errorf("running the tool's statements: %w", err)
	}
	if _, err := tx.ExecContext(ctx, `ROLLBACK TO SAVEPOINT effect`); err != nil {
		return nil, fmt.Errorf("undoing a failed write: %w", err)
	}
	return &pb.WriteResult{Failure: stop.Cause}, nil
}

// ensureTable first looks for the table on PostgreSQL, where even IF NOT EXISTS needs the right to create tables.
func ensureTable(ctx context.Context, db *backend.Database, tx *sql.Tx) error {
	if db.IsPostgres {
		var exists bool
		if err := tx.QueryRowContext(ctx, `SELECT to_regclass('interlock_effects') IS NOT NULL`).Scan(&exists); err != nil {
			return err
		}
		if exists {
			return nil
		}
	}
	_, err := tx.ExecContext(ctx, createEffects)
	return err
}

// runStatements returns the rows of the last statement that gives any. Every statement must match a row.
func runStatements(ctx context.Context, db *backend.Database, tx *sql.Tx, call tool.Call) ([]value.Row, error) {
	var returned []map[string]any
	for _, statement := range call.Tool.SQL.Writes {
		args := db.Args(call, statement)
		var matched int64
		var err error
		if statement.GivesRows() {
			returned, err = sqldb.Query(ctx, tx, statement.Text, args)
			matched = int64(len(returned))
		} else {
			matched, err = execAndCount(ctx, tx, statement.Text, args)
		}
		if err != nil {
			return nil, err
		}
		if matched == 0 {
			return nil, call.Failf("the write matched no row")
		}
	}
	return call.Result(returned)
}

func execAndCount(ctx context.Context, tx *sql.Tx, statement string, args []any) (int64, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
