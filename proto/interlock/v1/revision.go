package interlockv1

import (
	"slices"
	"time"
)

// The states of a learned skill.
const (
	Proposed  = "proposed"
	Validated = "validated"
	Simulated = "simulated"
	Active    = "active"
	// Retired is for a version that a later version has replaced, and that a rollback returns to.
	Retired   = "retired"
	Suspended = "suspended"
	Rejected  = "rejected"
)

// Latest returns the change that put the revision in its present state.
func (r *Revision) Latest() *Change {
	if len(r.GetChanges()) == 0 {
		return nil
	}
	return r.Changes[len(r.Changes)-1]
}

// State returns the revision's present state.
func (r *Revision) State() string { return r.Latest().GetState() }

// In returns the newest revision that is in one of the states, or in any if none is given. It may be nil.
func (h *SkillHistory) In(states ...string) *Revision {
	for _, r := range slices.Backward(h.GetRevisions()) {
		if len(states) == 0 || slices.Contains(states, r.State()) {
			return r
		}
	}
	return nil
}

// Revision returns the revision with a number, or nil.
func (h *SkillHistory) Revision(number uint32) *Revision {
	if i := slices.IndexFunc(h.GetRevisions(), func(r *Revision) bool { return r.Number == number }); i >= 0 {
		return h.Revisions[i]
	}
	return nil
}

// Activation returns what a supervisor signs to activate a revision.
func (h *SkillHistory) Activation(r *Revision) *Activation {
	return &Activation{Tenant: h.Tenant, Intent: h.Intent, Generation: h.Generation, Number: r.GetNumber(), SkillVersion: r.GetSkillVersion()}
}

// Busy reports whether a planner is at work on the intent.
func (h *SkillHistory) Busy() bool { return time.Now().Before(h.GetBusyUntil().AsTime()) }

// Passed reports whether the verdict lets its skill become active.
func (v *Verdict) Passed() bool { return v.GetCompleted() > 0 && v.GetFailed() == 0 }
