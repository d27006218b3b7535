package planner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A job is slow work on one intent. Its error is for staff.
type job func(context.Context, lease) error

// A lease makes a job the only one for its intent, among all planners. Tickets wait while it holds.
type lease struct {
	tenant         *compiled.Tenant
	intent, worker string
}

var errLeaseLost = errors.New("another planner has taken over")

// start lets choose edit a history and pick a job, which may be nil. It returns without waiting for that.
func (p *planner) start(ctx context.Context, tenant, intent string, choose func(*life) (job, error)) (*pb.SkillHistory, error) {
	var chosen job
	held := lease{p.host.Config.Tenants[tenant], intent, rand.Text()}
	history, err := p.change(ctx, tenant, intent, func(l *life) (err error) {
		if chosen, err = choose(l); chosen != nil {
			l.Worker, l.Setback = held.worker, ""
			l.renew()
		}
		return err
	})
	if err == nil && chosen != nil {
		p.jobs.Go(func() { p.work(held, chosen) })
	}
	return history, err
}

func (l *life) renew() { l.BusyUntil = timestamppb.New(time.Now().Add(limit.PlannerLease)) }
func (l *life) rest()  { l.RestUntil = timestamppb.New(time.Now().Add(limit.PlannerRest)) }

// under is change for the holder of a lease.
func (p *planner) under(ctx context.Context, held lease, edit func(*life)) error {
	_, err := p.change(ctx, held.tenant.Name, held.intent, func(l *life) error {
		if l.Worker != held.worker {
			return errLeaseLost
		}
		edit(l)
		return nil
	})
	return err
}

func (p *planner) work(held lease, do job) {
	ctx, cancel := context.WithCancel(p.running)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- do(ctx, held) }()
	for {
		select {
		case err := <-done:
			p.finish(held, err)
			return
		case <-time.After(limit.PlannerLease / 4):
			if errors.Is(p.under(ctx, held, (*life).renew), errLeaseLost) {
				cancel()
			}
		}
	}
}

// finish lets the waiting tickets go. A halt or a shutdown is no setback.
func (p *planner) finish(held lease, cause error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.running), limit.Grace)
	defer cancel()
	if err := p.under(ctx, held, func(l *life) {
		if l.Worker, l.BusyUntil = "", nil; cause == nil {
			return
		}
		if l.Setback = cause.Error(); !errors.Is(cause, halt.ErrHalted) && !p.host.Halt.Stops(held.tenant.Name) && p.running.Err() == nil {
			l.rest()
		}
		l.Generation++
		l.moves = append(l.moves, move{
			&pb.Header{Tenant: l.Tenant, Skill: compiled.LearnedName(l.Intent)},
			event.Event{Kind: event.PlanningFailed, Facts: event.Facts{"generation": strconv.FormatUint(l.Generation, 10), "why": l.Setback}},
		})
	}); err != nil {
		slog.Warn("ending a job; its lease will run out", "tenant", held.tenant.Name, "intent", held.intent, "error", err)
	}
}

// learn returns the job that gets a new revision from the model, and has it simulated.
func (p *planner) learn(by, description string) job {
	return func(ctx context.Context, held lease) error {
		d, err := p.draft(ctx, held, description)
		if err == nil {
			err = p.under(ctx, held, func(l *life) { l.add(d.revision(), by, d.fault) })
		}
		if err != nil || d.fault != nil {
			return err
		}
		return p.simulate(ctx, held)
	}
}

func (p *planner) simulate(ctx context.Context, held lease) error {
	return p.trial(ctx, held, pb.Validated, (*life).judge)
}

// recheck suspends an active skill that no longer manages any of its samples, and fails on one.
func (p *planner) recheck(ctx context.Context, held lease) error {
	return p.trial(ctx, held, pb.Active, func(l *life, r *pb.Revision, verdict seal.Verified[*pb.Verdict]) {
		if v := verdict.Message(); v.Completed == 0 && v.Failed > 0 {
			l.withdraw(r, "", "it keeps failing, even on the tickets that it once passed")
		}
	})
}

// trial has the sandbox try the revision that is in a state, and acts on the verdict if it still is.
func (p *planner) trial(ctx context.Context, held lease, state string, act func(*life, *pb.Revision, seal.Verified[*pb.Verdict])) error {
	history, err := p.host.Learned.History(ctx, held.tenant.Name, held.intent)
	tried := history.In(state)
	if err != nil || tried == nil {
		return err
	}
	verdict, err := bus.AskForProof[*pb.Verdict](ctx, p.host.Client, bus.Trials, &pb.Trial{Tenant: history.Tenant, Intent: held.intent, Source: tried.Source})
	if err != nil {
		return fmt.Errorf("the sandbox could not try version %d: %w", tried.Number, err)
	}
	return p.under(ctx, held, func(l *life) {
		if r := l.Revision(tried.Number); r.State() == state && verdict.Message().SkillVersion == r.SkillVersion {
			act(l, r, verdict)
		}
	})
}
