package tool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Subject is who a run of a skill is for. The runtime sets it, and no skill can.
type Subject struct {
	Tenant   string
	Ticket   string
	Customer string
	Language string
}

// A Call is one use of a tool by one step.
type Call struct {
	Subject
	Step string
	Tool *Tool
	Args value.Row
	// Confirmed says that the ticket is a yes to a question that showed these arguments.
	Confirmed bool
	// Gate, if set, says whether the call may still start.
	Gate func() error
}

// MayStart is asked after any wait for a connection, just before the call is sent.
func (c Call) MayStart() error {
	if c.Gate == nil {
		return nil
	}
	return c.Gate()
}

// A Caller carries out, or pretends to carry out, a call.
// An *outcome.Stop from it ends the ticket; after any other error the ticket is tried again.
type Caller func(context.Context, Call) ([]value.Row, error)

// EffectKey names a write, the same through every redelivery. Targets get it as their idempotency key.
func EffectKey(tenant, ticket, step string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%+q %+q %+q", tenant, ticket, step)))
}

// WireArgs returns the arguments as messages and logs carry them.
func (c Call) WireArgs() *structpb.Struct { return c.Tool.Params.Struct(c.Args) }

// Failf returns the Stop for a call that would fail again.
func (c Call) Failf(format string, args ...any) *outcome.Stop {
	return outcome.Stopf(outcome.StepFailed, "%s: %s", c.Tool.Name, fmt.Sprintf(format, args...))
}

// Result types a back end's rows, and checks their number and size.
func (c Call) Result(raw []map[string]any) ([]value.Row, error) {
	switch {
	case len(raw) > limit.Rows:
		return nil, c.Failf("more than %d rows", limit.Rows)
	case len(raw) > 1 && !c.Tool.Many && len(c.Tool.Returns) > 0:
		return nil, c.Failf("several rows, where the tool returns one")
	}
	rows, size := make([]value.Row, len(raw)), 0
	for i := range raw {
		var err error
		if rows[i], err = c.Tool.Returns.RowWith(raw[i], c.Tool.decimals); err != nil {
			return nil, c.Failf("%v", err)
		}
		if size += proto.Size(c.Tool.Returns.Struct(rows[i])); size > limit.ResultBytes {
			return nil, c.Failf("a result over %d KiB", limit.ResultBytes>>10)
		}
	}
	return rows, nil
}

// ToWire writes a result for a message or a store.
func (c Call) ToWire(rows []value.Row) []*structpb.Struct {
	wire := make([]*structpb.Struct, len(rows))
	for i, row := range rows {
		wire[i] = c.Tool.Returns.Struct(row)
	}
	return wire
}

// FromWire reads back what ToWire wrote.
func (c Call) FromWire(wire []*structpb.Struct) ([]value.Row, error) {
	raw := make([]map[string]any, len(wire))
	for i, row := range wire {
		raw[i] = row.AsMap()
	}
	return c.Result(raw)
}

// FromWriteResult returns what the call returned when it was first made.
func (c Call) FromWriteResult(result *pb.WriteResult) ([]value.Row, error) {
	if cause := cmp.Or(result.GetFailure(), result.GetUnreadable(), result.GetPending()); cause != "" {
		return nil, &outcome.Stop{Reason: outcome.StepFailed, Cause: cause}
	}
	return c.FromWire(result.GetRows())
}

// A Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Query returns a statement's rows, by column name. It stops just past the limit that Result enforces.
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
	for len(all) <= limit.Rows && rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = &cells[i]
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
