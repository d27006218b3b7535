package ledger

import (
	"context"
	"database/sql"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrNeedsApproval means that a job was not frozen because an effect is High.
var ErrNeedsApproval = errors.New("the plan needs approval")

// An Authorization is what allows a plan to run. The caller has verified it.
type Authorization struct {
	// Decision is a supervisor's approval of these effects.
	Decision *pb.Sealed
	// Consent is the customer's yes.
	Consent *pb.Consent
}

// Freeze fixes a simulated plan, spends its approval or its yes, and makes its reservations: all of that, or none.
// An *outcome.Stop means that the plan must not run.
//
// A budget that is used up raises an effect's risk, and Freeze changes the rulings and effects in simulated to match.
func (l *Ledger) Freeze(ctx context.Context, key Key, simulated plansim.Result, auth Authorization) (*pb.Job, error) {
	approved := auth.Decision != nil
	return l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Frozen != nil || isStale(auth, job) {
			return nil
		}
		if approved && Expired(job.Approval) {
			return &outcome.Stop{Reason: outcome.ApprovalExpired}
		}
		if err := spendConsent(ctx, tx, key, auth.Consent); err != nil {
			return err
		}
		if err := l.lockReservations(ctx, tx, key.Tenant, simulated.Rulings); err != nil {
			return err
		}
		for i, effect := range simulated.Simulation.Effects {
			ruling := &simulated.Rulings[i]
			if err := reserve(ctx, tx, key, effect, ruling); err != nil {
				return err
			}
			if approved && job.Approval.Effects[i].Risk == tool.High.String() { // even if its budget has room by now
				ruling.Raise(tool.High, "it was approved as such")
			}
			effect.Risk = ruling.Risk.String()
		}
		if simulated.NeedsApproval() && !approved {
			return ErrNeedsApproval
		}
		job.Frozen = simulated.Simulation
		return nil
	})
}

// isStale reports whether, since the caller read the job, it has been parked, or its approval has lapsed or been taken back.
func isStale(auth Authorization, job *pb.Job) bool {
	if auth.Decision == nil {
		return job.Approval != nil
	}
	return !proto.Equal(auth.Decision, job.Decision)
}

// Unfreeze releases a job's reservations, so that it is checked and frozen afresh. It does nothing once a write has been sent.
func (l *Ledger) Unfreeze(ctx context.Context, key Key) (*pb.Job, error) {
	return l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error { return unfreeze(ctx, tx, key, job) })
}

func unfreeze(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	if AnySent(job) {
		return nil
	}
	for _, planned := range job.Frozen.GetEffects() {
		if err := release(ctx, tx, key, planned.Step); err != nil {
			return err
		}
	}
	job.Frozen = nil
	job.Writes = nil
	return nil
}
