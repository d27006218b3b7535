package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrEnded means that the job ended meanwhile, so no more of its writes may start.
var ErrEnded = errors.New("the job has ended")

// ErrUnclaimed means that the job's claim was undone meanwhile, so none of its writes may start.
var ErrUnclaimed = errors.New("the job is no longer claimed")

// Acted reports whether any of a job's writes may have reached its target.
func Acted(job *pb.Job) bool { return slices.ContainsFunc(job.Writes, sent) }

// Sent reports whether the write of one step may have reached its target.
func Sent(job *pb.Job, step string) bool { return sent(writeOf(job, step)) }

func sent(w *pb.Write) bool { return w.GetOpenAttempts() > 0 || w.GetResult() != nil }

// Begin records the intent to make a write, which will send nothing after the lease. It doesn't begin
// one that has a result, or that is in doubt and would be repeated later than the target allows.
func (l *Ledger) Begin(ctx context.Context, key Key, effect *pb.Effect, lease time.Time, repeatWithin time.Duration) (write *pb.Write, begun bool, err error) {
	_, err = l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			return ErrUnclaimed
		}
		if job.Stopped != "" && !Sent(job, effect.Step) {
			return &outcome.Stop{Reason: outcome.Reason(job.Stopped)}
		}
		if write = writeOf(job, effect.Step); write == nil {
			write = &pb.Write{Effect: effect}
			job.Writes = append(job.Writes, write)
		}
		// BegunAt may be from a clock that is ahead, which must not allow a second attempt where there can be none.
		if write.Result != nil || write.OpenAttempts > 0 && max(0, lease.Sub(write.BegunAt.AsTime())) >= repeatWithin {
			return nil
		}
		if write.OpenAttempts == 0 {
			write.BegunAt = timestamppb.Now()
		}
		if lease.After(write.LeaseUntil.AsTime()) {
			write.LeaseUntil = timestamppb.New(lease)
		}
		write.OpenAttempts++
		begun = true
		return nil
	})
	if err == nil && write == nil {
		err = ErrEnded
	}
	return write, begun, err
}

// Record stores the result of a write that was begun. While the job runs, the first result stays.
//
// If the job has ended, Record returns a LateResult, and the caller must run no more of the plan.
// The ruling is the write's own. It says what to reserve again if the write happened after its reservations were released.
func (l *Ledger) Record(ctx context.Context, key Key, step string, result *pb.WriteResult, ruling policy.Ruling) (*LateResult, error) {
	var late *LateResult
	_, err := l.transact(ctx, key.anyAttempt(), func(tx *sql.Tx, job *pb.Job) (err error) {
		gone := whyGone(job, key)
		write := writeOf(job, step)
		switch {
		case gone != "":
			late, err = recordWithoutJob(ctx, tx, key, gone, step, result, ruling)
		case write == nil:
		case job.Outcome != nil:
			late, err = recordLate(ctx, tx, key, write, result, ruling)
		case write.Result == nil:
			write.Result = result
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return late, nil
}

// Withdraw takes back one attempt that surely changed nothing. Unlike the other methods, it must not be repeated.
// If that leaves no attempt open, a failure other than "" becomes the write's result.
//
// It returns the write's result, if there is one. If the job has ended, it returns a LateResult instead, as Record does.
func (l *Ledger) Withdraw(ctx context.Context, key Key, step, failure string) (*pb.WriteResult, *LateResult, error) {
	var late *LateResult
	job, err := l.transact(ctx, key.anyAttempt(), func(tx *sql.Tx, job *pb.Job) (err error) {
		gone := whyGone(job, key)
		write := writeOf(job, step)
		switch {
		case gone != "":
			late = withdrawWithoutJob(gone, failure)
		case job.Outcome != nil:
			late, err = withdrawLate(ctx, tx, key, write, failure)
		default:
			if closeAttempt(write, failure) {
				err = lapseIfOvertaken(ctx, tx, key, job)
			}
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if late != nil {
		return nil, late, nil
	}
	return writeOf(job, step).GetResult(), nil, nil
}

// closeAttempt counts one attempt less as open. It reports false if the write has none open, or has its result already.
func closeAttempt(write *pb.Write, failure string) bool {
	if write == nil || write.Result != nil || write.OpenAttempts == 0 {
		return false
	}
	write.OpenAttempts--
	if write.OpenAttempts == 0 && failure != "" {
		write.Result = &pb.WriteResult{Failure: failure}
	}
	return true
}

func writeOf(job *pb.Job, step string) *pb.Write {
	if i := slices.IndexFunc(job.Writes, func(w *pb.Write) bool { return w.Effect.Step == step }); i >= 0 {
		return job.Writes[i]
	}
	return nil
}

// Finish ends a claimed job whose skill ran to its end.
func (l *Ledger) Finish(ctx context.Context, key Key, o *pb.Outcome) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			return ErrUnclaimed
		}
		return end(ctx, tx, key, job, o)
	})
}

// Decline ends a job unless it has been claimed. If it has, what looked like a reason
// to stop may have been the claimant's own writes.
func (l *Ledger) Decline(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			job.Outcome = why.Ending()
		}
		return nil
	})
}

// Abort ends a job in any state, with an outcome that says exactly which writes happened.
func (l *Ledger) Abort(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error { return end(ctx, tx, key, job, brokenOff(job, why)) })
}

func brokenOff(job *pb.Job, why *outcome.Stop) *pb.Outcome {
	var done []*pb.Effect
	stop := why
	for _, w := range job.Writes {
		switch {
		case inDoubt(w):
			reason := map[bool]outcome.Reason{true: outcome.UnknownResult, false: outcome.PendingResult}[w.Result == nil]
			stop = outcome.Stopf(reason, "%s in step %s awaits `interlock effects settle`; %s", w.Effect.Tool, w.Effect.Step, why.Cause)
		case w.Result != nil && w.Result.Failure == "":
			done, stop = append(done, w.Effect), outcome.Stopf(outcome.PartlyDone, "%v", why)
		}
	}
	o := stop.Ending()
	o.Effects = done
	return o
}

// end frees what was reserved for the steps that surely had no effect.
func end(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job, o *pb.Outcome) error {
	job.Outcome = o
	for _, planned := range job.GetFrozen().GetEffects() {
		if inDoubt(writeOf(job, planned.Step)) || slices.ContainsFunc(o.Effects, func(e *pb.Effect) bool { return e.Step == planned.Step }) {
			continue
		}
		if err := release(ctx, tx, key, planned.Step); err != nil {
			return err
		}
	}
	return nil
}

func release(ctx context.Context, tx *sql.Tx, key Key, step string) error {
	for _, table := range []string{"interlock_once_keys", "interlock_charges"} {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE tenant = $1 AND ticket = $2 AND step = $3`, key.Tenant, key.Ticket, step); err != nil {
			return err
		}
	}
	return nil
}
