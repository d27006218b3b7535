package ledger

import (
	"cmp"
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/policy"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A LateResult describes an attempt that came back after its job had ended, as when another replica gave up on the job meanwhile.
// The job stays ended, and keeps the outcome that was published.
type LateResult struct {
	// Result is nil if the attempt tells nothing new, and other attempts decide what became of the write.
	Result *pb.WriteResult
	// Duplicate means that the job's outcome already lists the write as done, by another attempt.
	Duplicate bool
	// Contradicts is ContradictsSettlement or ContradictsResult, if the ledger had the opposite finding.
	Contradicts string
	// JobGone is JobErased or JobReplaced, if the ledger no longer has the write.
	JobGone string
	// OnceKeyTakenBy names a ticket that reserved the write's once key while it was wrongly free, and so may have repeated the effect.
	OnceKeyTakenBy string
}

// The values of a LateResult's fields. They are also facts in the audit log.
const (
	ContradictsSettlement = "settlement"
	ContradictsResult     = "result"
	JobErased             = "erased"
	JobReplaced           = "replaced"
)

// An AuditLate puts a late result in the audit log. The ledger stores the result only once it has returned nil.
type AuditLate func(*LateResult) error

// A lateChange is what a late result does to the ledger, apart from reserving again. The zero value means that it came in time.
type lateChange struct {
	late *LateResult
	// store edits the job, and releases reservations. It is nil if there is nothing to store.
	store func() error
}

// updateAroundAudit is update for an edit that may find a late result. What the edit reserves is committed at once, so that no
// once key is free during an outage of the bus. The rest waits for the audit, so that after a crash a write is still listed
// as in doubt if it was, and another attempt's answer is still news.
//
// A transaction must never wait for the bus, so the edit runs again after the audit.
// If the job has changed meanwhile so that the result means something else, that is audited too.
func (l *Ledger) updateAroundAudit(
	ctx context.Context, key Key, audit AuditLate, edit func(*sql.Tx, *pb.Job) (lateChange, error),
) (*pb.Job, *LateResult, error) {
	var audited *LateResult
	for {
		var change lateChange
		job, err := l.update(ctx, key.anyAttempt(), func(tx *sql.Tx, job *pb.Job) (err error) {
			change, err = edit(tx, job)
			if err != nil || change.store == nil || change.late.addsTo(audited) {
				return err
			}
			return change.store()
		})
		if err != nil {
			return nil, nil, err
		}
		if !change.late.addsTo(audited) {
			return job, cmp.Or(audited, change.late), nil
		}
		if err := audit(change.late); err != nil {
			return nil, nil, err
		}
		audited = change.late
	}
}

// addsTo reports whether a late result says anything that the audited one doesn't. Either may be nil.
func (r *LateResult) addsTo(audited *LateResult) bool {
	if r == nil || r.Result == nil {
		return false
	}
	if audited == nil {
		return true
	}
	if r.OnceKeyTakenBy != "" && r.OnceKeyTakenBy != audited.OnceKeyTakenBy { // it is empty once the key has been taken back
		return true
	}
	sameMeaning := r.Duplicate == audited.Duplicate && r.Contradicts == audited.Contradicts && r.JobGone == audited.JobGone
	return !sameMeaning || !proto.Equal(r.Result, audited.Result)
}

// notApplied is the failure to report for a write that the back end never acted on, though it didn't refuse it.
const notApplied = "the write was not applied"

// addsNothing reports whether a result says no more than the one that is stored.
func addsNothing(result, stored *pb.WriteResult) bool {
	if !isFinal(result) {
		return stored != nil
	}
	return isFinal(stored) && succeeded(stored) == succeeded(result)
}

// whyGone says why the stored job is not the one that the key names. It returns "" if it is that job.
func whyGone(stored *pb.Job, key Key) string {
	switch {
	case isErased(stored):
		return JobErased
	case stored.Permit.GetHeader().GetAttempt() != key.Attempt:
		return JobReplaced
	default:
		return ""
	}
}

// recordLate handles a write's result in an ended job. Where findings disagree, the one that the write happened wins.
func recordLate(
	ctx context.Context, tx *sql.Tx, key Key, ending *pb.Outcome, write *pb.Write, result *pb.WriteResult, ruling policy.Ruling,
) (lateChange, error) {
	if addsNothing(result, write.Result) {
		if succeeded(result) && listsAsDone(ending, write.Effect.Step) { // the other attempt may have died before its audit
			return lateChange{late: &LateResult{Result: result, Duplicate: true}}, nil
		}
		return lateChange{late: &LateResult{}}, nil
	}
	settledAsDone, err := wasSettledAsDone(write)
	if err != nil {
		return lateChange{}, err
	}
	late := &LateResult{Result: result}
	accepted := result.Failure == "" // a pending write counts, since the back end has accepted it
	switch {
	case isFinal(write.Result):
		late.Contradicts = ContradictsResult
	case write.Settlement != nil && settledAsDone != accepted:
		late.Contradicts = ContradictsSettlement
	}

	if succeeded(write.Result) {
		return lateChange{late: late}, nil
	}
	if accepted && late.Contradicts != "" { // the opposite finding released the reservations
		late.OnceKeyTakenBy, err = reserveAgain(ctx, tx, key, write.Effect.Step, ruling)
	}
	store := func() error {
		write.Result = result
		if accepted || settledAsDone {
			return nil
		}
		return release(ctx, tx, key, write.Effect.Step)
	}
	return lateChange{late: late, store: store}, err
}

// withdrawLate handles an attempt that changed nothing, in an ended job. If it was the last one open, the write didn't happen.
func withdrawLate(ctx context.Context, tx *sql.Tx, key Key, write *pb.Write, failure string) (lateChange, error) {
	if write.GetResult() != nil || write.GetOpenAttempts() != 1 {
		closeAttempt(write, failure)
		return lateChange{late: &LateResult{}}, nil
	}
	settledAsDone, err := wasSettledAsDone(write)
	if err != nil {
		return lateChange{}, err
	}
	late := &LateResult{Result: &pb.WriteResult{Failure: cmp.Or(failure, notApplied)}}
	if settledAsDone {
		late.Contradicts = ContradictsSettlement
	}
	store := func() error {
		closeAttempt(write, failure)
		if settledAsDone { // the supervisor may have made the change by hand, so the reservations stay
			return nil
		}
		return release(ctx, tx, key, write.Effect.Step)
	}
	return lateChange{late: late, store: store}, nil
}

// recordWithoutJob handles the result of a write whose job was erased or replaced.
// It stores nothing but the reservations of a write that happened or is pending.
func recordWithoutJob(
	ctx context.Context, tx *sql.Tx, key Key, gone, step string, result *pb.WriteResult, ruling policy.Ruling,
) (lateChange, error) {
	late := &LateResult{Result: result, JobGone: gone}
	if result.Failure != "" {
		return lateChange{late: late}, nil
	}
	if gone == JobErased {
		ruling.Charges = withoutCustomer(ruling.Charges)
	} else {
		late.Contradicts = ContradictsResult // only a job that had changed nothing is replaced
	}
	var err error
	late.OnceKeyTakenBy, err = reserveAgain(ctx, tx, key, step, ruling)
	return lateChange{late: late}, err
}

// withdrawWithoutJob describes an attempt that changed nothing, and whose job was erased or replaced.
func withdrawWithoutJob(gone, failure string) lateChange {
	late := &LateResult{JobGone: gone}
	if gone == JobErased { // the settlement is erased too, so only the audit log can show whether the two agree
		late.Result = &pb.WriteResult{Failure: cmp.Or(failure, notApplied)}
	}
	return lateChange{late: late}
}
