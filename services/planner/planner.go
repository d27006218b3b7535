// Package planner asks a language model for the skills that intents lack, and keeps each skill's life.
//
// The model is never trusted and never sees a ticket. Neither does this service: it learns that
// an intent is wanted, and the sandbox tells it only how many tickets a proposal got through.
package planner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type planner struct {
	host *hosting.Host
	// model is nil if none is configured.
	model *model
	// running bounds the jobs, which outlast the questions that start them.
	running context.Context
	jobs    sync.WaitGroup
}

// Run is the planner service.
func Run(ctx context.Context, h *hosting.Host) (err error) {
	p := &planner{host: h, running: ctx}
	if p.model, err = newModel(h.Config); err != nil {
		return err
	}
	defer p.jobs.Wait()
	if err := errors.Join(
		bus.Answer(ctx, h.Client, bus.Wanted, p.wanted), bus.Answer(ctx, h.Client, bus.SkillReports, p.reported),
		bus.Answer(ctx, h.Client, bus.Proposals, p.propose), bus.Answer(ctx, h.Client, bus.Activations, p.activate),
	); err != nil {
		return err
	}
	// The folder may have changed since the last start, and any change of a history begins with a review.
	for _, t := range h.Config.Tenants {
		for intent := range t.Intents {
			if _, err := p.change(ctx, t.Name, intent, func(*life) error { return nil }); err != nil {
				slog.Error("reviewing an intent's skills", "tenant", t.Name, "intent", intent, "error", err)
			}
		}
	}
	h.Ready()
	<-ctx.Done()
	return nil
}

// wanted starts whatever brings an intent closer to a skill. A burst of tickets starts one job.
func (p *planner) wanted(ctx context.Context, w seal.Verified[*pb.Wanted]) (*pb.SkillHistory, error) {
	return p.start(ctx, w.Message().Tenant, w.Message().Intent, func(l *life) (job, error) {
		switch {
		case l.Busy():
			return nil, nil
		case l.In(pb.Validated) != nil:
			return p.simulate, nil
		case l.In(pb.Active, pb.Simulated) != nil || p.model == nil || time.Now().Before(l.RestUntil.AsTime()):
			return nil, nil
		default:
			return p.learn("", ""), nil
		}
	})
}

func (p *planner) propose(ctx context.Context, verified seal.Verified[*pb.Proposal]) (*pb.SkillHistory, error) {
	m := verified.Message()
	return p.start(ctx, m.Tenant, m.Intent, func(l *life) (job, error) {
		switch err := p.mayOrder(l, verified.Signer(), m.Generation); {
		case err != nil:
			return nil, err
		case p.model == nil:
			return nil, fmt.Errorf("no model is configured; add `planner` to %s and restart", settings.File)
		case !l.tenant.Learnable(m.Intent):
			return nil, fmt.Errorf("%s has a written skill, or can have none; only another intent can be learned", m.Intent)
		case len(m.Description) > limit.DescriptionBytes:
			return nil, fmt.Errorf("the description is over %d KiB", limit.DescriptionBytes>>10)
		case l.Busy():
			return nil, errors.New("the planner is at work on this intent already")
		}
		l.Generation++
		return p.learn(verified.Signer(), strings.TrimSpace(m.Description)), nil
	})
}

func (p *planner) activate(ctx context.Context, order seal.Verified[*pb.Activation]) (*pb.SkillHistory, error) {
	m := order.Message()
	return p.change(ctx, m.Tenant, m.Intent, func(l *life) error {
		if err := p.mayOrder(l, order.Signer(), m.Generation); err != nil {
			return err
		}
		return l.obey(order)
	})
}

func (p *planner) mayOrder(l *life, supervisor string, generation uint64) error {
	if !p.host.Config.Users.May(supervisor, settings.Supervisor, l.Tenant) {
		return fmt.Errorf("%s doesn't supervise %s", supervisor, l.Tenant)
	}
	if generation != l.seen {
		return errors.New("the skill has changed meanwhile; look at it again")
	}
	return nil
}

// reported counts an active skill's failures. A failed step may be one customer's doing,
// so it only leads to a new trial on the tickets that the skill is known to have managed.
func (p *planner) reported(ctx context.Context, verified seal.Verified[*pb.SkillReport]) (*pb.SkillHistory, error) {
	report := verified.Message()
	return p.start(ctx, report.Tenant, report.Intent, func(l *life) (job, error) {
		r := l.In(pb.Active)
		switch {
		case r.GetSkillVersion() != report.SkillVersion || r == nil:
		case report.Kind == pb.SkillReport_KIND_WRITE_DONE:
			r.RefusedFor = nil
		case report.Kind == pb.SkillReport_KIND_STEP_FAILED:
			if r.Failures++; r.Failures >= limit.SkillFailures && !l.Busy() {
				r.Failures = 0
				return p.recheck, nil
			}
		case !slices.Contains(r.RefusedFor, report.CustomerDigest):
			if r.RefusedFor = append(r.RefusedFor, report.CustomerDigest); len(r.RefusedFor) >= limit.SkillFailures {
				l.withdraw(r, "", fmt.Sprintf("its writes were refused for %d customers in a row", len(r.RefusedFor)))
			}
		}
		return nil, nil
	})
}
