package planner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/llm"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A draft is the model's latest answer to a brief. It has a skill or a fault.
type draft struct {
	brief
	model, source string
	skill         *skill.Skill
	fault         error
}

func (d draft) revision() *pb.Revision {
	r := &pb.Revision{Source: d.source, Model: d.model, Description: d.description, Documents: d.digests}
	if d.skill != nil {
		r.SkillVersion, r.Risk = d.skill.Version, d.skill.Risk().String()
	}
	return r
}

// draft asks until an answer compiles or the repairs run out. The model gets back only its own
// answer and the faults in that, which depend on nothing but the configuration.
func (p *planner) draft(ctx context.Context, held lease, description string) (draft, error) {
	d := draft{brief: newBrief(p.host.Config, held.tenant, held.intent, description), model: p.model.name()}
	chat := d.messages()
	for range 1 + limit.Repairs {
		answer, err := p.ask(ctx, held, chat, d.schema())
		if err != nil {
			return d, err
		}
		if d.source, d.skill, d.fault = d.read(answer); d.fault == nil {
			break
		}
		// Only the last answer is kept, for the sake of small contexts.
		chat = append(d.messages(), llm.Message{Role: llm.Assistant, Text: clip(answer, limit.SkillBytes)},
			llm.Message{Role: llm.User, Text: "That skill was refused:\n" + d.fault.Error() + "\nAnswer with the whole skill, corrected."})
	}
	return d, nil
}

// read turns an answer into a skill. A fault quotes the lines that it is about, since the model never saw their numbers.
func (b brief) read(answer string) (text string, s *skill.Skill, fault error) {
	if text, fault = b.toYAML(answer); fault != nil {
		return "", nil, errors.New(clip(fault.Error(), faultBytes))
	}
	s, err := learned.Compile(b.tenant, b.intent, text)
	var faults []string
	if problems, ok := errors.AsType[yamlfile.Problems](err); ok {
		lines := strings.Split(text, "\n")
		for _, p := range problems {
			faults = append(faults, fmt.Sprintf("at `%.80s`: %s", strings.TrimLeft(lines[min(p.Line, len(lines))-1], " -"), p.Message))
		}
	} else {
		faults = b.frozenValues(s, text)
	}
	if len(faults) > 0 {
		return text, nil, errors.New(clip(strings.Join(faults, "\n"), faultBytes))
	}
	return text, s, nil
}

const faultBytes = 2 << 10

func clip(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}

// busyRetries is how often a request is repeated for a server that is busy.
const busyRetries = 2

func (p *planner) ask(ctx context.Context, held lease, chat []llm.Message, schema object) (string, error) {
	for try := 0; ; try++ {
		if p.host.Halt.Stops(held.tenant.Name) {
			return "", halt.ErrHalted
		}
		if err := p.spend(ctx, held); err != nil {
			return "", err
		}
		answer, err := p.model.complete(ctx, chat, schema)
		busy, ok := errors.AsType[*busyError](err)
		if !ok || try == busyRetries || busy.retryAfter > limit.RetryAfter {
			return answer, err
		}
		select {
		case <-time.After(max(busy.retryAfter, limit.FirstBackoff<<try)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// spend takes one request from the tenant's budget, and audits it, before it is sent.
func (p *planner) spend(ctx context.Context, held lease) error {
	t, use := held.tenant, &pb.ModelUse{}
	if err := p.host.Learned.UpdateModelUse(ctx, t.Name, use, func() (bool, error) {
		recent := slices.DeleteFunc(use.Requests, func(at *timestamppb.Timestamp) bool { return time.Since(at.AsTime()) > 24*time.Hour })
		if len(recent) >= t.Learning.RequestsPerDay {
			return false, fmt.Errorf("the tenant's budget of %d requests a day to the model is spent", t.Learning.RequestsPerDay)
		}
		err := records.CheckFormat(use.Format, learned.Format)
		use.Format, use.Requests = learned.Format, append(recent, timestamppb.Now())
		return true, err
	}); err != nil {
		return err
	}
	return p.host.Record(ctx, &pb.Header{Tenant: t.Name, Skill: compiled.LearnedName(held.intent)},
		event.Event{Kind: event.ModelAsked, Facts: event.Facts{"model": p.model.name(), "request": rand.Text()[:8]}})
}
