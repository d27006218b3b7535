package planner

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A task is slow work on one intent. Its error is shown to the tenant's staff.
type task func(context.Context, lease) error

// A lease makes a task the only one for its intent, among all planners. The intent's tickets wait while it lasts.
type lease struct {
	tenant *compiled.Tenant
	intent string
	// worker is a random id. The lease is held for as long as the history's Worker equals it.
	worker string
}

var errLeaseLost = errors.New("another planner has taken over")

// startTask lets choose edit a history and pick a task, which may be nil. It doesn't wait for the task to end.
func (p *planner) startTask(ctx context.Context, tenant, intent string, choose func(*history) (task, error)) (*pb.SkillHistory, error) {
	var chosen task
	held := lease{tenant: p.host.Config.Tenants[tenant], intent: intent, worker: rand.Text()}
	changed, err := p.change(ctx, tenant, intent, func(h *history) error {
		var err error
		chosen, err = choose(h)
		if chosen != nil {
			h.Worker = held.worker
			h.Setback = ""
			h.renewLease()
		}
		return err
	})
	if err == nil && chosen != nil {
		p.tasks.Go(func() { p.runTask(held, chosen) })
	}
	return changed, err
}

func (h *history) renewLease() {
	h.BusyUntil = timestamppb.New(time.Now().Add(limit.PlannerLease))
}

// changeWithLease changes a history only if the lease is still held.
func (p *planner) changeWithLease(ctx context.Context, held lease, edit func(*history)) error {
	_, err := p.change(ctx, held.tenant.Name, held.intent, func(h *history) error {
		if h.Worker != held.worker {
			return errLeaseLost
		}
		edit(h)
		return nil
	})
	return err
}

// runTask renews the lease while the task runs, and cancels the task if the lease is lost.
func (p *planner) runTask(held lease, run task) {
	ctx, cancel := context.WithCancel(p.running)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- run(ctx, held) }()
	for {
		select {
		case err := <-done:
			p.finishTask(held, err)
			return
		case <-time.After(limit.PlannerLease / 4):
			if err := p.changeWithLease(ctx, held, (*history).renewLease); errors.Is(err, errLeaseLost) {
				cancel()
			}
		}
	}
}

// finishTask releases the lease, which lets the waiting tickets go on, and stores the task's failure if it had one.
func (p *planner) finishTask(held lease, failure error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.running), limit.Grace)
	defer cancel()
	err := p.changeWithLease(ctx, held, func(h *history) {
		h.Worker = ""
		h.BusyUntil = nil
		if failure == nil {
			return
		}
		// A halt or a shutdown says nothing about the model, so the next ticket may try again at once.
		interrupted := errors.Is(failure, halt.ErrHalted) || p.host.Halt.Stops(held.tenant.Name) || p.running.Err() != nil
		if !interrupted {
			h.startCooldown()
		}
		h.noteFailure(failure)
	})
	if err != nil {
		slog.Warn("ending a task; its lease will run out", "tenant", held.tenant.Name, "intent", held.intent, "error", err)
	}
}

// noteFailure keeps a task's error for staff to see, and for the audit log.
func (h *history) noteFailure(failure error) {
	h.Setback = failure.Error()
	h.Generation++
	h.events = append(h.events, pendingEvent{
		header: &pb.Header{Tenant: h.Tenant, Skill: compiled.LearnedName(h.Intent)},
		event: event.Event{Kind: event.PlanningFailed, Facts: event.Facts{
			"generation": strconv.FormatUint(h.Generation, 10),
			"why":        h.Setback,
		}},
	})
}
