package skill

import (
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (r *run) askFor(ctx context.Context, n need, candidates []value.Row) error {
	text, ok := n.slot.Ask[r.subject.Language]
	if !ok {
		return outcome.Stopf(outcome.NoLanguage, "slot %s has no question in %s", n.name, r.subject.Language)
	}
	q := &pb.Question{Slot: n.name}
	for i, c := range candidates[:min(len(candidates), limit.Offers)] {
		text += fmt.Sprintf("\n%d. %s", i+1, r.describe(c))
		wire := n.candidates.Returns.Struct(c).Fields
		q.Options = append(q.Options, &pb.Option{Value: wire["id"].GetStringValue(), Label: wire["label"].GetStringValue()})
	}
	return r.ask(ctx, n.name, text, q)
}

func (r *run) describe(candidate value.Row) string {
	if label, ok := candidate["label"]; ok {
		return r.reader.Write(candidate["id"]) + ": " + r.reader.Write(label)
	}
	return r.reader.Write(candidate["id"])
}

func (r *run) ask(ctx context.Context, about, text string, q *pb.Question) error {
	_, err := r.call(ctx, askPrefix+about, tool.SendReply, value.Row{"text": text})
	r.end(outcome.NeedsInfo, outcome.Question)
	r.ending.Question = q
	return err
}

// confirm ends the run with a question, unless the customer has said yes to this very one.
// So a yes covers no other skill, no other order, and no amount that has changed since.
func (r *run) confirm(ctx context.Context, text string) (over bool, err error) {
	for _, candidate := range r.inferred {
		text += "\n- " + r.describe(candidate)
	}
	r.inferred = nil
	q := &pb.Question{Confirmation: source.Version(r.version, text, r.in.State.GetUntrustedSlots())}
	if r.in.State.GetConfirmed() == q.Confirmation {
		return false, nil
	}
	return true, r.ask(ctx, "confirmation", text, q)
}

// confirmInferred is called before each step. If a slot was guessed, and these steps are about to begin
// the writes of which one may change a record, it has the customer confirm the guess.
func (r *run) confirmInferred(ctx context.Context, steps []step) (over bool, err error) {
	mayChangeRecord := func(s step) bool {
		applies, err := s.when.Holds(r.vars) // which fails if it depends on an earlier write
		return s.tool != nil && s.tool.Writes() && !s.tool.Builtin() && (applies || err != nil)
	}
	if next := steps[0].tool; len(r.inferred) == 0 || next == nil || !next.Writes() || !slices.ContainsFunc(steps, mayChangeRecord) {
		return false, nil
	}
	if r.in.ConfirmText == "" {
		return true, outcome.Stopf(outcome.NoLanguage, "there is no `confirm` notice in %s", r.subject.Language)
	}
	return r.confirm(ctx, r.in.ConfirmText)
}
