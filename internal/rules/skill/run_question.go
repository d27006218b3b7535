package skill

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// askFor asks the customer for a slot, and offers any candidates as a numbered list.
func (r *run) askFor(ctx context.Context, n need, candidates []value.Row) error {
	text, ok := n.slot.Ask[r.subject.Language]
	if !ok {
		return outcome.Stopf(outcome.NoLanguage, "slot %s has no question in %s", n.name, r.subject.Language)
	}
	question := &pb.Question{Slot: n.name}
	for i, candidate := range candidates[:min(len(candidates), limit.OfferedChoices)] {
		text += fmt.Sprintf("\n%d. %s", i+1, r.describe(candidate))
		wire := n.candidates.Returns.Struct(candidate).Fields
		question.Options = append(question.Options, &pb.Option{Value: wire["id"].GetStringValue(), Label: wire["label"].GetStringValue()})
	}
	return r.ask(ctx, n.name, text, question)
}

// describe writes a candidate for the customer.
func (r *run) describe(candidate value.Row) string {
	if label, ok := candidate["label"]; ok {
		return r.recipient.Format(candidate["id"]) + ": " + r.recipient.Format(label)
	}
	return r.recipient.Format(candidate["id"])
}

// ask sends a question, and puts it in the outcome so that the customer's next message can answer it.
func (r *run) ask(ctx context.Context, about, text string, question *pb.Question) error {
	_, err := r.call(ctx, askPrefix+about, tool.SendReply, value.Row{"text": text})
	r.raiseStatus(outcome.NeedsInfo, outcome.Question)
	r.ending.Question = question
	return err
}
