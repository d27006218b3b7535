package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An Input is all that a run depends on, besides the results of its calls.
type Input struct {
	Tenant, Ticket, Customer string
	State                    *pb.State
	Zone                     *time.Location
	// ConfirmText asks, in the customer's language, whether an inferred slot is right.
	ConfirmText string
	// CanAnswer says that the requester is verified and in a conversation, so that a later ticket can answer this one.
	CanAnswer bool
}

// run is the one interpreter. Simulation and execution differ only in the Caller.
type run struct {
	in      Input
	skill   *Skill
	subject tool.Subject
	reader  expr.Reader
	vars    expr.Values
	caller  tool.Caller
	// ending gathers what the built-in tools did.
	ending *pb.Outcome
	// inferred holds the candidates that were used for want of a value, until the customer has confirmed them.
	inferred []value.Row
	// agreed holds, by step, the arguments of the writes that the customer has said yes to.
	agreed map[string]map[string]string
}

// Run interprets the skill and returns how the ticket ends, without its list of effects.
// An *outcome.Stop means that the skill can't deal with the ticket.
func (s *Skill) Run(ctx context.Context, in Input, caller tool.Caller) (*pb.Outcome, error) {
	customerLocale, err := locale.Parse(in.State.GetLocale())
	if err != nil {
		return nil, &outcome.Stop{Reason: outcome.NoLanguage}
	}
	if in.Customer == "" && s.NeedsCustomer() {
		return nil, &outcome.Stop{Reason: outcome.Unverified}
	}
	r := run{
		in:      in,
		skill:   s,
		subject: tool.Subject{Tenant: in.Tenant, Ticket: in.Ticket, Customer: in.Customer, Language: customerLocale.Language()},
		reader:  expr.Reader{Locale: customerLocale, Zone: in.Zone},
		vars:    TicketValues(in.State, in.Zone),
		caller:  caller,
		ending:  &pb.Outcome{},
	}
	over, err := r.fillSlots(ctx, s.needs, in.State.GetUntrustedSlots())
	for i := 0; i < len(s.steps) && !over && err == nil; i++ {
		if over, err = r.confirmInferred(ctx, s.steps[i:]); !over && err == nil {
			over, err = r.step(ctx, &s.steps[i], s.steps[i+1:])
		}
	}
	if err != nil {
		return nil, err
	}
	if r.ending.Status == "" {
		return nil, &outcome.Stop{Reason: outcome.NoAnswer}
	}
	r.ending.Detail = outcome.Reason(r.ending.Reason).Sentence()
	return r.ending, nil
}

func (r *run) fillSlots(ctx context.Context, needs []need, found map[string]*pb.SlotValues) (over bool, err error) {
	slots := value.Row{}
	for _, n := range needs {
		given := found[n.name].GetValues()
		if n.metBy(given) {
			if err := n.fill(slots, given); err != nil {
				return true, outcome.Stopf(outcome.StepFailed, "slot %s: %v", n.name, err)
			}
			continue
		}
		var candidates []value.Row
		if n.candidates != nil {
			if candidates, err = r.call(ctx, "needs."+n.name, n.candidates, nil); err != nil {
				return true, err
			}
			if len(candidates) == 0 {
				return true, outcome.Stopf(outcome.NotMet, "%s found no %s", n.candidates.Name, n.name)
			}
		}
		if len(given) > 0 || len(candidates) != 1 {
			return true, r.askFor(ctx, n, candidates)
		}
		slots[n.name], r.inferred = candidates[0]["id"], append(r.inferred, candidates[0])
	}
	r.vars.Set("slots", slots)
	return false, nil
}

func (r *run) step(ctx context.Context, s *step, later []step) (over bool, err error) {
	if applies, err := s.when.Holds(r.vars); !applies || err != nil {
		return false, s.failed(err)
	}
	if s.confirms {
		return r.confirmStep(ctx, s, later)
	}
	if s.tool != nil {
		args, err := r.args(s)
		if err != nil {
			return true, err
		}
		rows, err := r.call(ctx, s.id, s.tool, args)
		switch {
		case err != nil:
			return true, err
		case s.asks:
			r.end(outcome.NeedsInfo, outcome.Question)
			return true, nil
		case len(s.tool.Returns) == 0:
		case s.tool.Many:
			r.vars.Set(s.id, rows)
		case len(rows) == 0:
			return true, r.notMet(ctx, s, s.tool.Name+" found nothing")
		default:
			r.vars.Set(s.id, rows[0])
		}
	}
	switch met, err := s.require.Holds(r.vars); {
	case err != nil:
		return true, s.failed(err)
	case !met:
		return true, r.notMet(ctx, s, fmt.Sprintf("`%s` is false", s.require))
	}
	return false, nil
}

func (r *run) render(s *step) (string, error) {
	template := cmp.Or(s.text[r.subject.Language], s.text[anyLanguage])
	if template == nil {
		return "", outcome.Stopf(outcome.NoLanguage, "%s has no text in %s", s.id, r.subject.Language)
	}
	fill := template.Render
	if s.confirms {
		fill = template.ReadBack
	}
	text, err := fill(r.vars, r.reader)
	if err == nil && text == "" && s.tool != tool.AddNote {
		err = errors.New("the reply is empty")
	}
	return text, s.failed(err)
}

func (r *run) args(s *step) (value.Row, error) {
	if s.text != nil {
		text, err := r.render(s)
		return value.Row{"text": text}, err
	}
	args := make(value.Row, len(s.args))
	for name, arg := range s.args {
		var err error
		if args[name], err = arg.Eval(r.vars); err != nil {
			return nil, s.failed(err)
		}
	}
	return args, nil
}

func (r *run) notMet(ctx context.Context, s *step, cause string) error {
	if s.otherwise == nil {
		return &outcome.Stop{Reason: outcome.NotMet, Cause: s.id + ": " + cause, Team: s.team, Priority: s.priority}
	}
	_, err := r.step(ctx, s.otherwise, nil)
	return err
}

func (s *step) failed(err error) error {
	if err == nil {
		return nil
	}
	return outcome.Stopf(outcome.StepFailed, "%s: %v", s.id, err)
}

func (r *run) call(ctx context.Context, id string, t *tool.Tool, args value.Row) ([]value.Row, error) {
	rows, err := r.caller(ctx, tool.Call{Subject: r.subject, Step: id, Tool: t, Args: args, Confirmed: r.hasAgreed(id, t, args)})
	if err != nil || !t.Writes() {
		return rows, err
	}
	text, _ := args["text"].(string)
	switch t {
	case tool.AddNote:
		r.ending.Note = strings.TrimSpace(r.ending.Note + "\n\n" + text)
		return rows, nil // a note alone answers nobody
	case tool.SendReply:
		r.ending.Reply = strings.TrimSpace(r.ending.Reply + "\n\n" + text)
	case tool.Escalate:
		r.ending.Team, _ = args["team"].(string)
		r.ending.Priority, _ = args["priority"].(string)
		r.end(outcome.Escalated, outcome.HandedOver)
	}
	r.end(outcome.Resolved, "")
	return rows, nil
}

// end keeps the status that leaves most to do: a hand-over outranks a question, and that an answer.
func (r *run) end(status string, why outcome.Reason) {
	rank := []string{outcome.Resolved, outcome.NeedsInfo, outcome.Escalated}
	if slices.Index(rank, status) > slices.Index(rank, r.ending.Status) {
		r.ending.Status, r.ending.Reason = status, string(why)
	}
}
