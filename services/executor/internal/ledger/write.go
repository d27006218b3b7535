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

var (
	// ErrEnded means that the job ended meanwhile, so no more of its writes may start.
	ErrEnded = errors.New("the job has ended")
	// ErrNotFrozen means that the job was unfrozen meanwhile, so none of its writes may start.
	ErrNotFrozen = errors.New("the job is no longer frozen")
)

// AnySent reports whether any of a job's writes may have reached its back end.
func AnySent(job *pb.Job) bool { return slices.ContainsFunc(job.Writes, wasSent) }

// Sent reports whether the write of one step may have reached its back end.
func Sent(job *pb.Job, step string) bool { return wasSent(writeOf(job, step)) }

func wasSent(w *pb.Write) bool { return w.GetOpenAttempts() > 0 || w.GetResult() != nil }

// succeeded reports whether a result says that its write happened.
func succeeded(r *pb.WriteResult) bool { return r != nil && r.Failure == "" && r.Pending == "" }

// isFinal reports whether a result says for certain whether its write happened.
func isFinal(r *pb.WriteResult) bool { return r != nil && r.Pending == "" }

// A WriteAttempt is one sending of a write.
type WriteAttempt struct {
	Effect *pb.Effect
	// OnceKey is the key that Freeze reserved for the write, if it has one.
	OnceKey string
	// Lease is the time after which the caller must not send the write.
	Lease time.Time
	// RepeatWithin is how long the back end recognises a repeat, which is 0 if it never does.
	RepeatWithin time.Duration
}

// BeginAttempt opens an attempt at a write. The caller may send the write only if begun is true.
// No attempt begins if the write has a result, or if a repeat could take effect twice.
func (l *Ledger) BeginAttempt(ctx context.Context, key Key, attempt WriteAttempt) (write *pb.Write, begun bool, err error) {
	effect := attempt.Effect
	job, err := l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			return ErrNotFrozen
		}
		if !Sent(job, effect.Step) { // a write that may have been sent must get its result regardless
			if job.Stopped != "" {
				return &outcome.Stop{Reason: outcome.Reason(job.Stopped)}
			}
			if err := checkOnceKeyKept(ctx, tx, key, effect, attempt.OnceKey); err != nil {
				return err
			}
		}
		write = writeOf(job, effect.Step)
		if write == nil {
			write = &pb.Write{Effect: effect}
			job.Writes = append(job.Writes, write)
		}
		begun = mayAttempt(write, attempt.Lease, attempt.RepeatWithin)
		if begun {
			openAttempt(write, attempt.Lease)
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	if job.Outcome != nil {
		return nil, false, ErrEnded
	}
	return write, begun, nil
}

func mayAttempt(write *pb.Write, lease time.Time, repeatWithin time.Duration) bool {
	if write.Result != nil {
		return false
	}
	if write.OpenAttempts == 0 {
		return true
	}
	// BegunAt may be from a clock that is ahead. A negative span must not allow a repeat when repeatWithin is 0.
	sinceFirstAttempt := max(0, lease.Sub(write.BegunAt.AsTime()))
	return sinceFirstAttempt < repeatWithin
}

func openAttempt(write *pb.Write, lease time.Time) {
	if write.OpenAttempts == 0 {
		write.BegunAt = timestamppb.Now()
	}
	if lease.After(write.LeaseUntil.AsTime()) {
		write.LeaseUntil = timestamppb.New(lease)
	}
	write.OpenAttempts++
}

// RecordResult stores the result of a write that was begun. While the job runs, the first success stays, or else the first result.
//
// If the job has ended, RecordResult has the result audited, and returns a LateResult. The caller must run no more of the plan.
// The ruling is the write's own. It says what to reserve again if the write happened after its reservations were released.
func (l *Ledger) RecordResult(
	ctx context.Context, key Key, step string, result *pb.WriteResult, ruling policy.Ruling, audit AuditLate,
) (*LateResult, error) {
	_, late, err := l.updateAroundAudit(ctx, key, audit, func(tx *sql.Tx, job *pb.Job) (lateChange, error) {
		gone := whyGone(job, key)
		write := writeOf(job, step)
		switch {
		case gone != "":
			return recordWithoutJob(ctx, tx, key, gone, step, result, ruling)
		case write == nil: // never begun
		case job.Outcome != nil:
			return recordLate(ctx, tx, key, job.Outcome, write, result, ruling)
		case write.Result == nil, succeeded(result) && !succeeded(write.Result):
			write.Result = result
		}
		return lateChange{}, nil
	})
	return late, err
}

// WithdrawAttempt takes back one attempt that surely changed nothing. Unlike the other methods, it must not be repeated.
// If that leaves no attempt open, a failure other than "" becomes the write's result.
//
// It returns the write's result, if there is one. If the job has ended, it returns a LateResult instead, as RecordResult does.
func (l *Ledger) WithdrawAttempt(ctx context.Context, key Key, step, failure string, audit AuditLate) (*pb.WriteResult, *LateResult, error) {
	job, late, err := l.updateAroundAudit(ctx, key, audit, func(tx *sql.Tx, job *pb.Job) (lateChange, error) {
		gone := whyGone(job, key)
		write := writeOf(job, step)
		switch {
		case gone != "":
			return withdrawWithoutJob(gone, failure), nil
		case job.Outcome != nil:
			return withdrawLate(ctx, tx, key, write, failure)
		}
		if !closeAttempt(write, failure) {
			return lateChange{}, nil
		}
		return lateChange{}, lapseIfOvertaken(ctx, tx, key, job)
	})
	if err != nil || late != nil {
		return nil, late, err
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
