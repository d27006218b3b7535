package skill

import (
	"time"

	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// TicketScope holds the names that every skill and hand-over rule may use.
func TicketScope() expr.Scope {
	return expr.Scope{}.
		With("now", expr.Variable{Type: value.Timestamp}).
		With("today", expr.Variable{Type: value.Date}).
		With("ticket", expr.Variable{Fields: value.Fields{
			"text":       {Type: value.String, Untrusted: true},
			"position":   {Type: value.Int},
			"created_at": {Type: value.Timestamp},
		}})
}

// TicketValues binds the names of TicketScope. `now` is the time of the ticket's arrival,
// so that every run of the skill for one ticket sees the same day.
func TicketValues(state *pb.State, zone *time.Location) expr.Values {
	now := state.GetArrival().GetReceivedAt().AsTime()
	vars := expr.Values{}
	vars.Set("now", now)
	vars.Set("today", value.Day(now.In(zone)))
	vars.Set("ticket", value.Row{
		"text":       state.GetUntrustedInput(),
		"position":   int64(state.GetArrival().GetPosition()),
		"created_at": state.GetArrival().GetCreatedAt().AsTime(),
	})
	return vars
}
