package backtest

import (
	"encoding/json"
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
	callFailed  bool
	grounds     []string
	payments    []payment
}

// A payment is one money argument of a write.
type payment struct {
	tool, param string
	amount      money.Amount
}

func newResult(tenant *compiled.Tenant, o *pb.Outcome, t trial) *Result {
	if t.err != nil {
		return &Result{Outage: t.err.Error()}
	}
	r := &Result{Outcome: o, Reply: o.Reply, Note: o.Note, callFailed: t.CallFailed}
	if o.Status == outcome.AwaitingApproval {
		r.Reply, r.Note = t.Ending.Reply, t.Ending.Note
		r.grounds = slices.Compact(slices.Sorted(slices.Values(t.Grounds())))
	}
	for _, effect := range o.Effects {
		for param, arg := range yamlfile.Sorted(effect.Args.GetFields()) {
			if tenant.Tools[effect.Tool].Params[param].Type != value.Money {
				continue
			}
			amount, err := money.Parse(arg.GetStringValue())
			if err != nil {
				return &Result{Outage: effect.Tool + ": " + err.Error()}
			}
			r.payments = append(r.payments, payment{effect.Tool, param, amount})
		}
	}
	return r
}

// MarshalJSON writes the outcome as the public contract does, or null.
func (r *Result) MarshalJSON() ([]byte, error) {
	if r.Outcome == nil {
		return json.Marshal(nil)
	}
	return pb.JSON(r.Outcome)
}

// failure says why the result is no evidence. A refused password or a dropped table ends a live ticket as
// step_failed, and must not satisfy a row that merely expects a person.
func (r *Result) failure(e expectation) string {
	if r.callFailed && e.Reason != r.Outcome.Reason {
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
		if !isText(e) {
			calls = append(calls, strings.TrimSpace(e.Tool+" ("+e.Risk+") "+value.Describe(e.Args)))
		}
	}
	return calls
}

func isText(e *pb.Effect) bool { return e.Tool == tool.SendReply.Name || e.Tool == tool.AddNote.Name }

// differences names the parts in which two results differ.
func (r *Result) differences(other *Result) (parts []string) {
	a, b := r.Outcome, other.Outcome
	sameEffect := func(x, y *pb.Effect) bool { return x.Tool == y.Tool && x.Risk == y.Risk && proto.Equal(x.Args, y.Args) }
	for _, part := range []struct {
		name string
		same bool
	}{
		{"status", a.Status == b.Status}, {"intent", a.Intent == b.Intent}, {"skill", a.Skill == b.Skill}, {"reason", a.Reason == b.Reason},
		{"team", a.Team == b.Team}, {"priority", a.Priority == b.Priority}, {"effects", slices.EqualFunc(a.Effects, b.Effects, sameEffect)},
		{"reply", r.Reply == other.Reply}, {"note", r.Note == other.Note},
	} {
		if !part.same {
			parts = append(parts, part.name)
		}
	}
	return parts
}
