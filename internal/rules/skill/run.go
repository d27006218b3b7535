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

// A run is the interpreter's state for one ticket. Simulation and execution differ only in its caller.
// A method that returns `over` says with it whether the run has ended, so that no later step runs.
type run struct {
	in        Input
	skill     *Skill
	subject   tool.Subject
	recipient expr.Recipient
	vars      expr.Values
	caller    tool.Caller
	// ending is the outcome so far. It gathers what the built-in tools did.
	ending *pb.Outcome
	// inferred holds each only candidate that filled a slot for which the customer gave no value, until they are asked to confirm it.
	inferred []value.Row
	// agreed holds, by step, the arguments of the writes that the customer has said yes to.
	agreed writeArgs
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
		in:        in,
		skill:     s,
		subject:   tool.Subject{Tenant: in.Tenant, Ticket: in.Ticket, Customer: in.Customer, Language: customerLocale.Language()},
		recipient: expr.Recipient{Locale: customerLocale, Zone: in.Zone},
		vars:      TicketValues(in.State, in.Zone),
		caller:    caller,
		ending:    &pb.Outcome{},
	}
	if err := r.runSteps(ctx); err != nil {
		return nil, err
	}
	if r.ending.Status == "" {
		return nil, &outcome.Stop{Reason: outcome.NoAnswer}
	}
	r.ending.Detail = outcome.Reason(r.ending.Reason).Sentence()
	return r.ending, nil
}

// runSteps fills the slots, and then runs the steps in order until one ends the run.
func (r *run) runSteps(ctx context.Context) error {
	if over, err := r.fillSlots(ctx); over || err != nil {
		return err
	}
	steps := r.skill.steps
	for i := range steps {
		if over, err := r.confirmInferred(ctx, steps[i:]); over || err != nil {
			return err
		}
		if over, err := r.runStep(ctx, &steps[i], steps[i+1:]); over || err != nil {
			return err
		}
	}
	return nil
}

func (r *run) runStep(ctx context.Context, s *step, later []step) (over bool, err error) {
	applies, err := s.when.Holds(r.vars)
	if err != nil {
		return true, s.failed(err)
	}
	if !applies {
		return false, nil
	}
	if s.confirms {
		return r.confirmStep(ctx, s, later)
	}
	if s.tool != nil {
		if over, err := r.runTool(ctx, s); over || err != nil {
			return true, err
		}
	}
	met, err := s.require.Holds(r.vars)
	if err != nil {
		return true, s.failed(err)
	}
	if !met {
		return true, r.notMet(ctx, s, fmt.Sprintf("`%s` is false", s.require))
	}
	return false, nil
}

// runTool calls a step's tool, and binds the result to the step's id.
func (r *run) runTool(ctx context.Context, s *step) (over bool, err error) {
	args, err := r.args(s)
	if err != nil {
		return true, err
	}
	rows, err := r.call(ctx, s.id, s.tool, args)
	if err != nil {
		return true, err
	}
	switch {
	case s.asks:
		r.raiseStatus(outcome.NeedsInfo, outcome.Question)
		return true, nil
	case len(s.tool.Returns) == 0: // there is no result to bind
	case s.tool.Many:
		r.vars.Set(s.id, rows)
	case len(rows) == 0:
		return true, r.notMet(ctx, s, s.tool.Name+" found nothing")
	default:
		r.vars.Set(s.id, rows[0])
	}
	return false, nil
}

// render writes a step's reply, question or note in the customer's language.
func (r *run) render(s *step) (string, error) {
	template := cmp.Or(s.text[r.subject.Language], s.text[anyLanguage])
	if template == nil {
		return "", outcome.Stopf(outcome.NoLanguage, "%s has no text in %s", s.id, r.subject.Language)
	}
	fill := template.Render
	if s.confirms {
		fill = template.RenderEscaped
	}
	text, err := fill(r.vars, r.recipient)
	if err != nil {
		return "", s.failed(err)
	}
	if text == "" && s.tool != tool.AddNote {
		return "", s.failed(errors.New("the reply is empty"))
	}
	return text, nil
}

// args evaluates a step's arguments. A reply or a note has one, its text.
func (r *run) args(s *step) (value.Row, error) {
	if s.text != nil {
		text, err := r.render(s)
		return value.Row{"text": text}, err
	}
	args := make(value.Row, len(s.args))
	for name, arg := range s.args {
		v, err := arg.Eval(r.vars)
		if err != nil {
			return nil, s.failed(err)
		}
		args[name] = v
	}
	return args, nil
}

// notMet runs a step's `else`, or returns the Stop that hands the ticket over.
func (r *run) notMet(ctx context.Context, s *step, cause string) error {
	if s.otherwise == nil {
		return &outcome.Stop{Reason: outcome.NotMet, Cause: s.id + ": " + cause, Team: s.team, Priority: s.priority}
	}
	_, err := r.runStep(ctx, s.otherwise, nil)
	return err
}

// failed returns the Stop for an error in one of the step's expressions.
func (s *step) failed(err error) error {
	return outcome.Stopf(outcome.StepFailed, "%s: %v", s.id, err)
}

// call makes one call, and adds what a write did to the ticket's outcome.
func (r *run) call(ctx context.Context, id string, t *tool.Tool, args value.Row) ([]value.Row, error) {
	rows, err := r.caller(ctx, tool.Call{Subject: r.subject, Step: id, Tool: t, Args: args, Confirmed: r.hasAgreed(id, t, args)})
	if err != nil || !t.Writes() {
		return rows, err
	}
	text, _ := args["text"].(string)
	switch t {
	case tool.AddNote:
		r.ending.Note = strings.TrimSpace(r.ending.Note + "\n\n" + text)
		return rows, nil // a note is for staff, so it doesn't resolve the ticket
	case tool.SendReply:
		r.ending.Reply = strings.TrimSpace(r.ending.Reply + "\n\n" + text)
	case tool.Escalate:
		r.ending.Team, _ = args["team"].(string)
		r.ending.Priority, _ = args["priority"].(string)
		r.raiseStatus(outcome.Escalated, outcome.HandedOver)
	}
	r.raiseStatus(outcome.Resolved, "")
	return rows, nil
}

// raiseStatus sets the outcome's status, unless it already has one that leaves as much to do:
// a hand-over outranks a question, and a question outranks an answer.
func (r *run) raiseStatus(status string, why outcome.Reason) {
	rank := []string{outcome.Resolved, outcome.NeedsInfo, outcome.Escalated}
	if slices.Index(rank, status) > slices.Index(rank, r.ending.Status) {
		r.ending.Status, r.ending.Reason = status, string(why)
	}
}
