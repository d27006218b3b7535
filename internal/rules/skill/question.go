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
