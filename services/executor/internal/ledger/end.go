package ledger

import (
	"context"
	"database/sql"
	"slices"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Finish ends a frozen job whose skill ran to its end.
func (l *Ledger) Finish(ctx context.Context, key Key, ending *pb.Outcome) (*pb.Job, error) {
	return l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			return ErrNotFrozen
		}
		return end(ctx, tx, key, job, ending)
	})
}

// Decline ends a job unless it is frozen. If another replica has frozen it, what looked like a reason to stop
// may have been that replica's own writes.
func (l *Ledger) Decline(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.updateUnlessEnded(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			job.Outcome = why.Ending()
		}
		return nil
	})
}

// Abort ends a job in any state, with an outcome that says exactly which writes happened.
func (l *Ledger) Abort(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		return end(ctx, tx, key, job, abortedOutcome(job, why))
	})
}

// abortedOutcome lists the writes that were done. If a write was done or is in doubt, that replaces why as the outcome's reason.
func abortedOutcome(job *pb.Job, why *outcome.Stop) *pb.Outcome {
	var done []*pb.Effect
	stop := why
	for _, write := range job.Writes {
		switch {
		case inDoubt(write):
			reason := outcome.UnknownResult
			if write.Result != nil {
				reason = outcome.PendingResult
			}
			stop = outcome.Stopf(reason, "%s in step %s awaits `interlock effects settle`; %s",
				write.Effect.Tool, write.Effect.Step, why.Cause)
		case succeeded(write.Result):
			done = append(done, write.Effect)
			stop = outcome.Stopf(outcome.PartlyDone, "%v", why)
		}
	}
	ending := stop.Ending()
	ending.Effects = done
	return ending
}

// end gives a job its outcome, and releases the reservations of the steps that surely had no effect.
func end(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job, ending *pb.Outcome) error {
	job.Outcome = ending
	for _, planned := range job.GetFrozen().GetEffects() {
		if listsAsDone(ending, planned.Step) || inDoubt(writeOf(job, planned.Step)) {
			continue
		}
		if err := release(ctx, tx, key, planned.Step); err != nil {
			return err
		}
	}
	return nil
}

func listsAsDone(ending *pb.Outcome, step string) bool {
	return slices.ContainsFunc(ending.Effects, func(effect *pb.Effect) bool { return effect.Step == step })
}
