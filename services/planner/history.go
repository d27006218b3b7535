package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A history is an intent's pb.SkillHistory while it is being changed. Each of its revisions moves through these states:
//
//	proposed ─► validated ─► simulated ─► active ⇄ retired
//	    └───────────┴────────────┴─► rejected  ⇅
//	                                       suspended
//
// Its Generation counts the changes, so that a supervisor's order applies only to the history that they saw.
type history struct {
	*pb.SkillHistory
	tenant *compiled.Tenant
	skills *learned.Skills
	// storedGeneration is the Generation before this change.
	storedGeneration uint64
	// events are for the audit log, once the change is complete.
	events []pendingEvent
}

type pendingEvent struct {
	header *pb.Header
	event  event.Event
}

// change reviews a history, lets edit change it, and stores it. Each event is on the audit stream before the change takes effect.
func (p *planner) change(ctx context.Context, tenantName, intent string, edit func(*history) error) (*pb.SkillHistory, error) {
	tenant := p.host.Config.Tenants[tenantName]
	if tenant == nil {
		return nil, fmt.Errorf("the planner has no tenant %q", tenantName)
	}
	if _, known := tenant.Intents[intent]; !known {
		return nil, fmt.Errorf("the planner knows no intent %q of %s; restart it if the intent is new", intent, tenantName)
	}
	return p.host.Learned.Change(ctx, tenantName, intent, func(stored *pb.SkillHistory) (bool, error) {
		before := proto.CloneOf(stored)
		h := &history{SkillHistory: stored, tenant: tenant, skills: p.host.Learned, storedGeneration: stored.Generation}
		h.review()
		if err := edit(h); err != nil {
			return false, err
		}
		for _, pending := range h.events {
			if err := p.host.Record(ctx, pending.header, pending.event); err != nil {
				return false, err
			}
		}
		return !proto.Equal(before, stored), nil
	})
}

// setState moves a revision to a state. by is the supervisor who ordered that, or empty.
func (h *history) setState(revision *pb.Revision, state, by, why string) {
	h.Generation++
	revision.Changes = append(revision.Changes, &pb.Change{State: state, At: timestamppb.Now(), By: by, Why: why})
	h.events = append(h.events, pendingEvent{
		header: &pb.Header{Tenant: h.Tenant, Skill: compiled.LearnedName(h.Intent), SkillVersion: revision.SkillVersion},
		event: event.Event{Kind: event.OfSkill(state), Facts: event.Facts{
			"version":    strconv.Itoa(int(revision.Number)),
			"generation": strconv.FormatUint(h.Generation, 10),
			"by":         by,
			"why":        why,
		}},
	})
}

// review takes out of use the revisions that the operator's folder no longer supports.
func (h *history) review() {
	if active := h.In(pb.Active); active != nil {
		if !h.tenant.Learnable(h.Intent) {
			h.setState(active, pb.Retired, "", "a written skill answers the intent")
		} else if _, err := h.skills.Runnable(h.tenant, h.Intent, active); err != nil {
			h.setState(active, pb.Suspended, "", err.Error())
		}
	}
	if waiting := h.In(pb.Validated, pb.Simulated); waiting != nil {
		if _, err := h.skills.Current(h.tenant, h.Intent, waiting); err != nil {
			h.setState(waiting, pb.Rejected, "", err.Error())
		}
	}
}

// add appends a model's answer, which is valid if there is no fault. At most one revision waits for activation at a time.
func (h *history) add(revision *pb.Revision, by string, fault error) {
	revision.Number = h.In().GetNumber() + 1
	h.setState(revision, pb.Proposed, by, "by the model "+revision.Model)
	proposed := &h.events[len(h.events)-1].event
	proposed.Personal = event.Personal{"source": revision.Source, "description": revision.Description}
	if fault != nil {
		h.reject(revision, fault.Error())
	} else {
		if waiting := h.In(pb.Validated, pb.Simulated); waiting != nil {
			h.setState(waiting, pb.Rejected, "", fmt.Sprintf("version %d replaces it", revision.Number))
		}
		h.setState(revision, pb.Validated, "", "it compiles, and waits for a ticket on which it runs to its end")
	}
	h.Revisions = append(h.Revisions, revision)
	if len(h.Revisions) > limit.SkillRevisions {
		h.dropOneRevision()
	}
}

// dropOneRevision drops the oldest revision in the least useful state, but never the newest. The audit log keeps its source.
func (h *history) dropOneRevision() {
	older := h.Revisions[:len(h.Revisions)-1]
	for _, state := range []string{pb.Rejected, pb.Suspended, pb.Retired} {
		if i := slices.IndexFunc(older, func(r *pb.Revision) bool { return r.State() == state }); i >= 0 {
			h.Revisions = slices.Delete(h.Revisions, i, i+1)
			return
		}
	}
}

// startCooldown keeps tickets from having the model asked again for a while. They go to people meanwhile.
func (h *history) startCooldown() {
	h.RestUntil = timestamppb.New(time.Now().Add(limit.PlannerCooldown))
}

func (h *history) reject(revision *pb.Revision, why string) {
	h.setState(revision, pb.Rejected, "", why)
	h.startCooldown()
}

// applyVerdict moves a validated revision on. If the verdict settles nothing, the revision waits for more samples.
func (h *history) applyVerdict(revision *pb.Revision, sealed seal.Verified[*pb.Verdict]) {
	revision.Verdict = sealed.Sealed()
	verdict := h.skills.Verdict(h.Tenant, revision)
	switch {
	case verdict.GetFailed() > 0:
		h.reject(revision, fmt.Sprintf("a step failed on %d of %d tickets", verdict.Failed, verdict.Tickets))
	case verdict.Passed():
		why := fmt.Sprintf("it ran to its end on %d of %d tickets, and no step failed", verdict.Completed, verdict.Tickets)
		h.setState(revision, pb.Simulated, "", why)
		if _, err := h.skills.Runnable(h.tenant, h.Intent, revision); err == nil && !h.NeedsPerson {
			h.activate(revision, "", "the tenant lets Low and Medium skills activate themselves")
		}
	case verdict.GetTickets() >= limit.SampleTickets:
		h.reject(revision, fmt.Sprintf("it ran to its end on none of %d tickets", verdict.Tickets))
	}
}

func (h *history) activate(revision *pb.Revision, by, why string) {
	if active := h.In(pb.Active); active != nil {
		h.setState(active, pb.Retired, by, fmt.Sprintf("version %d replaces it", revision.Number))
	}
	revision.Failures = 0
	revision.RefusedFor = nil
	h.Setback = ""
	h.RestUntil = nil
	h.setState(revision, pb.Active, by, why)
}

// suspend takes a revision that proved bad out of use. From then on only a person can activate one for this intent,
// since the model might propose the same skill again.
func (h *history) suspend(revision *pb.Revision, by, why string) {
	h.setState(revision, pb.Suspended, by, why)
	h.NeedsPerson = true
	h.startCooldown()
}

// countRefusedWrite suspends a revision whose writes back ends keep refusing. Each customer counts once,
// so that no one customer can have a skill suspended.
func (h *history) countRefusedWrite(revision *pb.Revision, customerDigest string) {
	if slices.Contains(revision.RefusedFor, customerDigest) {
		return
	}
	revision.RefusedFor = append(revision.RefusedFor, customerDigest)
	if customers := len(revision.RefusedFor); customers >= limit.SkillFailures {
		h.suspend(revision, "", fmt.Sprintf("its writes were refused for %d customers in a row", customers))
	}
}

// applyOrder carries out a supervisor's activation or rollback.
func (h *history) applyOrder(order seal.Verified[*pb.Activation]) error {
	activation := order.Message()
	if activation.Rollback {
		active := h.In(pb.Active)
		if active == nil {
			return errors.New("no version is active, so there is nothing to roll back")
		}
		h.suspend(active, order.Signer(), "it was rolled back")
		if activation.Number == 0 { // there is no earlier revision to return to
			return nil
		}
	}
	revision := h.Revision(activation.Number)
	switch {
	case revision == nil || revision.SkillVersion != activation.SkillVersion:
		return fmt.Errorf("there is no version %d", activation.Number)
	case !h.tenant.Learnable(h.Intent):
		return errors.New("a written skill answers the intent")
	case !slices.Contains([]string{pb.Simulated, pb.Retired, pb.Suspended}, revision.State()):
		return fmt.Errorf("version %d is %s: %s", revision.Number, revision.State(), revision.Latest().Why)
	}
	revision.Activation = order.Sealed()
	if _, err := h.skills.Runnable(h.tenant, h.Intent, revision); err != nil {
		return fmt.Errorf("version %d can't be active: %w", revision.Number, err)
	}
	h.activate(revision, order.Signer(), "a supervisor activated it")
	return nil
}
