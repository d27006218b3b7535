package backtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Result is what one configuration makes of a ticket.
type Result struct {
	// Outcome is nil if a back end gave no answer, and Outage then says why.
	Outcome *pb.Outcome
	Outage  string
	// Reply and Note are also set where they would be written only after approval.
	Reply, Note string

	// callFailed means that a back end refused a tool's call, which ended the plan.
	callFailed bool
	// grounds says why the plan needs approval, if it does.
	grounds  []string
	payments []payment
}

// A payment is one money argument of a write.
type payment struct {
	tool, param string
	amount      money.Amount
}

func newResult(tenant *compiled.Tenant, ended *pb.Outcome, tried trial) *Result {
	if tried.err != nil {
		return &Result{Outage: tried.err.Error()}
	}
	payments, err := paymentsOf(tenant, ended.Effects)
	if err != nil {
		return &Result{Outage: err.Error()}
	}
	r := &Result{Outcome: ended, Reply: ended.Reply, Note: ended.Note, callFailed: tried.CallFailed, payments: payments}
	if ended.Status == outcome.AwaitingApproval {
		r.Reply = tried.Ending.Reply
		r.Note = tried.Ending.Note
		r.grounds = slices.Compact(slices.Sorted(slices.Values(tried.Grounds())))
	}
	return r
}

func paymentsOf(tenant *compiled.Tenant, effects []*pb.Effect) ([]payment, error) {
	var payments []payment
	for _, effect := range effects {
		for param, arg := range yamlfile.Sorted(effect.Args.GetFields()) {
			if tenant.Tools[effect.Tool].Params[param].Type != value.Money {
				continue
			}
			amount, err := money.Parse(arg.GetStringValue())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", effect.Tool, err)
			}
			payments = append(payments, payment{tool: effect.Tool, param: param, amount: amount})
		}
	}
	return payments, nil
}

// MarshalJSON writes the outcome as the public contract does, or null.
func (r *Result) MarshalJSON() ([]byte, error) {
	if r.Outcome == nil {
		return json.Marshal(nil)
	}
	return pb.JSON(r.Outcome)
}

// failure says how a back end failed, or returns "". A refused call counts too, unless the row expects that very reason:
// a wrong password or a dropped table escalates the ticket, and must not satisfy a row that merely expects an escalation.
func (r *Result) failure(expected expectation) string {
	if r.callFailed && expected.Reason != r.Outcome.Reason {
		return r.Outcome.Detail
	}
	return r.Outage
}

// Cause returns what an outcome's detail adds to its reason's sentence.
func (r *Result) Cause() string {
	cause := strings.TrimPrefix(r.Outcome.Detail, outcome.Reason(r.Outcome.Reason).Sentence())
	return strings.TrimSuffix(strings.TrimPrefix(cause, " ("), ")")
}

// Calls describes the writes, other than replies and notes.
func (r *Result) Calls() (calls []string) {
	for _, e := range r.Outcome.Effects {
		if !isReplyOrNote(e) {
			calls = append(calls, strings.TrimSpace(e.Tool+" ("+e.Risk+") "+value.Describe(e.Args)))
		}
	}
	return calls
}

func isReplyOrNote(e *pb.Effect) bool {
	return e.Tool == tool.SendReply.Name || e.Tool == tool.AddNote.Name
}

// differences names the parts in which two results differ.
func (r *Result) differences(other *Result) (parts []string) {
	here, there := r.Outcome, other.Outcome
	sameEffect := func(x, y *pb.Effect) bool { return x.Tool == y.Tool && x.Risk == y.Risk && proto.Equal(x.Args, y.Args) }
	for _, part := range []struct {
		name string
		same bool
	}{
		{"status", here.Status == there.Status},
		{"intent", here.Intent == there.Intent},
		{"skill", here.Skill == there.Skill},
		{"reason", here.Reason == there.Reason},
		{"team", here.Team == there.Team},
		{"priority", here.Priority == there.Priority},
		{"effects", slices.EqualFunc(here.Effects, there.Effects, sameEffect)},
		{"reply", r.Reply == other.Reply},
		{"note", r.Note == other.Note},
	} {
		if !part.same {
			parts = append(parts, part.name)
		}
	}
	return parts
}
