package tool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Subject is whom a run of a skill is for. Interlock sets it, and no skill can.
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

// MayStart returns an error if the call must not be sent, as after a halt.
// A back end's client asks just before it sends, after any wait for a connection.
func (c Call) MayStart() error {
	if c.Gate == nil {
		return nil
	}
	return c.Gate()
}

// A Caller carries out, or simulates, a call.
// An *outcome.Stop from it ends the ticket; after any other error the ticket is tried again.
type Caller func(context.Context, Call) ([]value.Row, error)

// EffectKey identifies a write, and is the same through every redelivery. Back ends get it as their idempotency key.
func EffectKey(tenant, ticket, step string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%+q %+q %+q", tenant, ticket, step)))
}

// WireArgs returns the arguments as messages and logs carry them.
func (c Call) WireArgs() *structpb.Struct { return c.Tool.Params.Struct(c.Args) }

// Failf returns the Stop for a call that would fail again.
func (c Call) Failf(format string, args ...any) *outcome.Stop {
	return outcome.Stopf(outcome.StepFailed, "%s: %s", c.Tool.Name, fmt.Sprintf(format, args...))
}

// Result gives the declared types to a back end's rows, and checks their number and size.
func (c Call) Result(raw []map[string]any) ([]value.Row, error) {
	switch {
	case len(raw) > limit.ResultRows:
		return nil, c.Failf("more than %d rows", limit.ResultRows)
	case len(raw) > 1 && !c.Tool.Many && len(c.Tool.Returns) > 0:
		return nil, c.Failf("several rows, where the tool returns one")
	}
	rows := make([]value.Row, len(raw))
	size := 0
	for i := range raw {
		row, err := c.Tool.Returns.RowWith(raw[i], c.Tool.decimals)
		if err != nil {
			return nil, c.Failf("%v", err)
		}
		size += proto.Size(c.Tool.Returns.Struct(row))
		if size > limit.ResultBytes {
			return nil, c.Failf("a result over %d KiB", limit.ResultBytes>>10)
		}
		rows[i] = row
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
