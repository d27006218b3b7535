// Package writing makes the calls that change a tenant's systems. Go lets only the executor import it.
package writing

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/sqlite"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Writer holds every tenant's write credentials. It is safe for concurrent use.
type Writer struct {
	databases map[database]*sql.DB
}

type database struct{ tenant, name string }

// Open returns a Writer. A database that is missing fails its own calls, and nobody else's.
func Open(c *config.Config) *Writer {
	w := &Writer{databases: map[database]*sql.DB{}}
	for _, t := range c.Tenants {
		for name, d := range t.Databases {
			w.databases[database{t.Name, name}] = sqlite.Open(c.Path(d.SQLite), sqlite.ReadWrite)
		}
	}
	return w
}

// Close closes the databases.
func (w *Writer) Close() {
	for _, db := range w.databases {
		_ = db.Close() // every transaction has ended
	}
}

// The table in the tenant's own database that makes a write happen once. It records refusals
// too, so that a slow replica can't make a write that another has reported as failed.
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

// Call is a tool.Caller that writes for real. Whoever repeats a ticket's step gets its first result.
// An *outcome.Stop means that nothing was changed; after any other error that is not known.
func (w *Writer) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	key := digest(call.Tenant, call.Ticket, call.Step)
	content := digest(call.Tool.Name, call.Customer, fmt.Sprintf("%#v", call.WireArgs().AsMap()))
	result := &pb.WriteResult{}
	err := sqlite.Transact(ctx, w.databases[database{call.Tenant, call.Tool.SQL.Database}], func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, createEffects); err != nil {
			return err
		}
		var earlierContent, earlierResult string
		switch err := tx.QueryRowContext(ctx, selectEffect, key).Scan(&earlierContent, &earlierResult); {
		case errors.Is(err, sql.ErrNoRows):
		case err != nil:
			return err
		case earlierContent != content:
			return call.Failf("the database has another write by this step of a ticket with this id")
		default:
			return protojson.Unmarshal([]byte(earlierResult), result)
		}
		if err := attempt(ctx, tx, call, result); err != nil {
			return err
		}
		text, err := pb.JSON(result)
		if err == nil {
			_, err = tx.ExecContext(ctx, insertEffect, key, content, string(text))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	return call.FromWriteResult(result)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%+q", parts)))
}

// attempt runs all of the call's statements or none, and fills in the result.
func attempt(ctx context.Context, tx *sql.Tx, call tool.Call, result *pb.WriteResult) error {
	if _, err := tx.ExecContext(ctx, `SAVEPOINT effect`); err != nil {
		return err
	}
	rows, err := run(ctx, tx, call)
	if sqlite.Refused(err) {
		err = call.Failf("%v", err)
	}
	if stop, ok := outcome.AsStop(err); ok {
		result.Failure = stop.Cause
		_, err = tx.ExecContext(ctx, `ROLLBACK TO SAVEPOINT effect`)
	}
	result.Rows = call.ToWire(rows)
	return err
}

func run(ctx context.Context, tx *sql.Tx, call tool.Call) ([]value.Row, error) {
	var raw []map[string]any
	for _, s := range call.Tool.SQL.Writes {
		var matched int64
		var err error
		if s.GivesRows() {
			raw, err = tool.Scan(tx.QueryContext(ctx, s.Text, call.Bind(s)...)) //nolint:rowserrcheck // Scan checks it
			matched = int64(len(raw))
		} else {
			matched, err = affected(tx.ExecContext(ctx, s.Text, call.Bind(s)...))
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
