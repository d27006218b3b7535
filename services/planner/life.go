package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A life is an intent's history while it is being changed.
//
//	proposed ─► validated ─► simulated ─► active ⇄ retired
//	    └───────────┴────────────┴─► rejected  ⇅
//	                                       suspended
type life struct {
	*pb.SkillHistory
	tenant  *compiled.Tenant
	library *learned.Skills
	// seen is the generation that was read.
	seen  uint64
	moves []move
}

type move struct {
	header *pb.Header
	event  event.Event
}

// change reviews a history and lets edit change it. Each move is on the audit stream before it takes effect.
func (p *planner) change(ctx context.Context, tenant, intent string, edit func(*life) error) (*pb.SkillHistory, error) {
	t := p.host.Config.Tenants[tenant]
	if t == nil {
		return nil, fmt.Errorf("the planner has no tenant %q", tenant)
	} else if _, known := t.Intents[intent]; !known {
		return nil, fmt.Errorf("the planner knows no intent %q of %s; restart it if the intent is new", intent, tenant)
	}
	return p.host.Learned.Change(ctx, tenant, intent, func(h *pb.SkillHistory) (bool, error) {
		before, l := proto.CloneOf(h), &life{SkillHistory: h, tenant: t, library: p.host.Learned, seen: h.Generation}
		l.review()
		if err := edit(l); err != nil {
			return false, err
		}
		for _, m := range l.moves {
			if err := p.host.Record(ctx, m.header, m.event); err != nil {
				return false, err
			}
		}
		return !proto.Equal(before, h), nil
	})
}

func (l *life) move(r *pb.Revision, state, by, why string) {
	l.Generation++
	r.Changes = append(r.Changes, &pb.Change{State: state, At: timestamppb.Now(), By: by, Why: why})
	l.moves = append(l.moves, move{
		&pb.Header{Tenant: l.Tenant, Skill: compiled.LearnedName(l.Intent), SkillVersion: r.SkillVersion},
		event.Event{Kind: event.OfSkill(state), Facts: event.Facts{
			"version": strconv.Itoa(int(r.Number)), "generation": strconv.FormatUint(l.Generation, 10), "by": by, "why": why,
		}},
	})
}

// review takes out of use what the folder no longer supports.
func (l *life) review() {
	if r := l.In(pb.Active); r != nil && !l.tenant.Learnable(l.Intent) {
		l.move(r, pb.Retired, "", "a written skill answers the intent")
	} else if r != nil {
		if _, err := l.library.Runnable(l.tenant, l.Intent, r); err != nil {
			l.move(r, pb.Suspended, "", err.Error())
		}
	}
	if r := l.In(pb.Validated, pb.Simulated); r != nil {
		if _, err := l.library.Current(l.tenant, l.Intent, r); err != nil {
			l.move(r, pb.Rejected, "", err.Error())
		}
	}
}

// add takes a model's answer, which is valid if there is no fault. At most one revision waits at a time.
func (l *life) add(r *pb.Revision, by string, fault error) {
	r.Number = l.In().GetNumber() + 1
	l.move(r, pb.Proposed, by, "by the model "+r.Model)
	l.moves[len(l.moves)-1].event.Personal = event.Personal{"source": r.Source, "description": r.Description}
	if fault != nil {
		l.reject(r, fault.Error())
	} else {
		if waiting := l.In(pb.Validated, pb.Simulated); waiting != nil {
			l.move(waiting, pb.Rejected, "", fmt.Sprintf("version %d replaces it", r.Number))
		}
		l.move(r, pb.Validated, "", "it compiles, and waits for a ticket on which it runs to its end")
	}
	if l.Revisions = append(l.Revisions, r); len(l.Revisions) > limit.Revisions {
		l.forgetOne()
	}
}

// forgetOne drops the oldest revision of the least use. The audit log keeps its source.
func (l *life) forgetOne() {
	for _, state := range []string{pb.Rejected, pb.Suspended, pb.Retired} {
		if i := slices.IndexFunc(l.Revisions[:len(l.Revisions)-1], func(r *pb.Revision) bool { return r.State() == state }); i >= 0 {
			l.Revisions = slices.Delete(l.Revisions, i, i+1)
			return
		}
	}
}

func (l *life) reject(r *pb.Revision, why string) {
	l.move(r, pb.Rejected, "", why)
	l.rest()
}

// judge takes the sandbox's verdict on a validated revision.
func (l *life) judge(r *pb.Revision, verdict seal.Verified[*pb.Verdict]) {
	r.Verdict = verdict.Sealed()
	switch v := l.library.Verdict(l.Tenant, r); {
	case v.GetFailed() > 0:
		l.reject(r, fmt.Sprintf("a step failed on %d of %d tickets", v.Failed, v.Tickets))
	case v.Passed():
		l.move(r, pb.Simulated, "", fmt.Sprintf("it ran to its end on %d of %d tickets, and no step failed", v.Completed, v.Tickets))
		if _, err := l.library.Runnable(l.tenant, l.Intent, r); err == nil && !l.NeedsPerson {
			l.activate(r, "", "the tenant lets Low and Medium skills activate themselves")
		}
	case v.GetTickets() >= limit.Samples:
		l.reject(r, fmt.Sprintf("it ran to its end on none of %d tickets", v.Tickets))
	}
}

func (l *life) activate(r *pb.Revision, by, why string) {
	if active := l.In(pb.Active); active != nil {
		l.move(active, pb.Retired, by, fmt.Sprintf("version %d replaces it", r.Number))
	}
	r.Failures, r.RefusedFor, l.Setback, l.RestUntil = 0, nil, "", nil
	l.move(r, pb.Active, by, why)
}

// withdraw suspends a revision that proved bad. Otherwise the model might propose it, and it activate itself, again.
func (l *life) withdraw(r *pb.Revision, by, why string) {
	l.move(r, pb.Suspended, by, why)
	l.NeedsPerson = true
	l.rest()
}

// obey carries out a supervisor's activation or rollback.
func (l *life) obey(order seal.Verified[*pb.Activation]) error {
	m := order.Message()
	if active := l.In(pb.Active); m.Rollback && active == nil {
		return errors.New("no version is active, so there is nothing to roll back")
	} else if m.Rollback {
		if l.withdraw(active, order.Signer(), "it was rolled back"); m.Number == 0 {
			return nil
		}
	}
	r := l.Revision(m.Number)
	switch {
	case r == nil || r.SkillVersion != m.SkillVersion:
		return fmt.Errorf("there is no version %d", m.Number)
	case !l.tenant.Learnable(l.Intent):
		return errors.New("a written skill answers the intent")
	case !slices.Contains([]string{pb.Simulated, pb.Retired, pb.Suspended}, r.State()):
		return fmt.Errorf("version %d is %s: %s", r.Number, r.State(), r.Latest().Why)
	}
	r.Activation = order.Sealed()
	if _, err := l.library.Runnable(l.tenant, l.Intent, r); err != nil {
		return fmt.Errorf("version %d can't be active: %w", r.Number, err)
	}
	l.activate(r, order.Signer(), "a supervisor activated it")
	return nil
}
