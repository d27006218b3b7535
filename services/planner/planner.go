// Package planner asks a language model to write the skills that intents lack, and keeps the history of each learned skill.
//
// A learned skill is one that the model wrote, and each of its versions is a revision. An intent's history is the signed record
// of its revisions and their states (history.go). The sandbox tries a revision on samples, which are recent tickets, and
// returns a verdict. Slow work, such as asking the model or waiting for a verdict, is a task, and runs under a lease (task.go).
//
// The model is never trusted and never sees a ticket. Neither does this service: it learns that an intent needs a skill, and
// a verdict tells it only how many samples a revision got through.
package planner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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
	// running ends when the service stops. Tasks use it, because they outlast the requests that start them.
	running context.Context
	tasks   sync.WaitGroup
}

// Run is the planner service.
func Run(ctx context.Context, h *hosting.Host) error {
	configured, err := newModel(h.Config)
	if err != nil {
		return err
	}
	p := &planner{host: h, model: configured, running: ctx}
	defer p.tasks.Wait()
	if err := errors.Join(
		bus.Answer(ctx, h.Client, bus.Wanted, p.handleWanted),
		bus.Answer(ctx, h.Client, bus.SkillReports, p.handleReport),
		bus.Answer(ctx, h.Client, bus.Proposals, p.handleProposal),
		bus.Answer(ctx, h.Client, bus.Activations, p.handleActivation),
	); err != nil {
		return fmt.Errorf("subscribing to the planner's requests: %w", err)
	}
	p.reviewAll(ctx)
	h.Ready()
	<-ctx.Done()
	return nil
}

// reviewAll checks every history against the operator's folder, which may have changed since the last start.
func (p *planner) reviewAll(ctx context.Context) {
	noEdit := func(*history) error { return nil } // change reviews a history before any edit
	for _, tenant := range p.host.Config.Tenants {
		for intent := range tenant.Intents {
			if _, err := p.change(ctx, tenant.Name, intent, noEdit); err != nil {
				slog.Error("reviewing an intent's skills", "tenant", tenant.Name, "intent", intent, "error", err)
			}
		}
	}
}

// handleWanted hears that a ticket's intent has no skill, and starts whichever task brings it closer to one.
// A burst of tickets starts one task.
func (p *planner) handleWanted(ctx context.Context, verified seal.Verified[*pb.Wanted]) (*pb.SkillHistory, error) {
	wanted := verified.Message()
	return p.startTask(ctx, wanted.Tenant, wanted.Intent, func(h *history) (task, error) {
		if h.Busy() {
			return nil, nil
		}
		if h.In(pb.Validated) != nil {
			return p.simulate, nil
		}
		hasPassingRevision := h.In(pb.Active, pb.Simulated) != nil
		coolingDown := time.Now().Before(h.RestUntil.AsTime())
		if hasPassingRevision || coolingDown || p.model == nil {
			return nil, nil
		}
		return p.learn("", ""), nil
	})
}

// handleProposal starts a task for a supervisor who asks for a new revision.
func (p *planner) handleProposal(ctx context.Context, verified seal.Verified[*pb.Proposal]) (*pb.SkillHistory, error) {
	proposal := verified.Message()
	return p.startTask(ctx, proposal.Tenant, proposal.Intent, func(h *history) (task, error) {
		if err := p.checkOrder(h, verified.Signer(), proposal.Generation); err != nil {
			return nil, err
		}
		switch {
		case p.model == nil:
			return nil, fmt.Errorf("no model is configured; add `planner` to %s and restart", settings.File)
		case !h.tenant.Learnable(proposal.Intent):
			return nil, fmt.Errorf("%s has a written skill, or can have none; only another intent can be learned", proposal.Intent)
		case len(proposal.Description) > limit.PromptDescriptionBytes:
			return nil, fmt.Errorf("the description is over %d KiB", limit.PromptDescriptionBytes>>10)
		case h.Busy():
			return nil, errors.New("the planner is at work on this intent already")
		}
		h.Generation++ // so that a replay of this order is refused
		return p.learn(verified.Signer(), strings.TrimSpace(proposal.Description)), nil
	})
}

// handleActivation activates a revision, or rolls one back, for a supervisor.
func (p *planner) handleActivation(ctx context.Context, order seal.Verified[*pb.Activation]) (*pb.SkillHistory, error) {
	activation := order.Message()
	return p.change(ctx, activation.Tenant, activation.Intent, func(h *history) error {
		if err := p.checkOrder(h, order.Signer(), activation.Generation); err != nil {
			return err
		}
		return h.applyOrder(order)
	})
}

// checkOrder accepts an order only from one of the tenant's supervisors, and only about the history as it now stands.
func (p *planner) checkOrder(h *history, supervisor string, generation uint64) error {
	if !p.host.Config.Users.May(supervisor, settings.Supervisor, h.Tenant) {
		return fmt.Errorf("%s doesn't supervise %s", supervisor, h.Tenant)
	}
	if generation != h.storedGeneration {
		return errors.New("the skill has changed meanwhile; look at it again")
	}
	return nil
}

// handleReport counts an active skill's failures. A failed step may be one customer's doing, so failed steps never suspend
// a skill by themselves: they lead to a new trial on its samples.
func (p *planner) handleReport(ctx context.Context, verified seal.Verified[*pb.SkillReport]) (*pb.SkillHistory, error) {
	report := verified.Message()
	return p.startTask(ctx, report.Tenant, report.Intent, func(h *history) (task, error) {
		active := h.In(pb.Active)
		if active == nil || active.SkillVersion != report.SkillVersion {
			return nil, nil
		}
		switch report.Kind {
		case pb.SkillReport_KIND_WRITE_DONE:
			active.RefusedFor = nil
		case pb.SkillReport_KIND_STEP_FAILED:
			active.Failures++
			if active.Failures >= limit.SkillFailures && !h.Busy() {
				active.Failures = 0
				return p.recheck, nil
			}
		default:
			h.countRefusedWrite(active, report.CustomerDigest)
		}
		return nil, nil
	})
}
