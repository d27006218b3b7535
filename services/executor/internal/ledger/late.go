package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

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

// An AuditLate puts a late result in the audit log.
type AuditLate func(*LateResult) error

var errNotAudited = errors.New("the late result has not been audited yet")

// updateAndAudit is update for an edit that may find a late result. It orders the commit and the audit so that a crash between
// the two neither hides a write nor leaves its once key free:
//
//   - A write on the unsettled list is audited first, since the edit may take it off that list. Its key is held meanwhile.
//     A transaction must never wait for the bus, so the edit is rolled back, audited, and made again.
//   - Any other write is committed first, since its key may be free until the edit reserves it again.
//
// If the job changes during an audit so that the result means something else, that is audited too.
func (l *Ledger) updateAndAudit(
	ctx context.Context, key Key, audit AuditLate, edit func(*sql.Tx, *pb.Job) (*LateResult, error),
) (*pb.Job, *LateResult, error) {
	var audited *LateResult
	for {
		var late *LateResult
		needsAudit := func() bool { return late != nil && late.Result != nil && !late.equal(audited) }
		job, err := l.update(ctx, key.anyAttempt(), func(tx *sql.Tx, job *pb.Job) (err error) {
			listed := unsettledWrite(job) != nil
			late, err = edit(tx, job)
			if err == nil && listed && needsAudit() {
				return errNotAudited
			}
			return err
		})
		committed := err == nil
		if !committed && !errors.Is(err, errNotAudited) {
			return nil, nil, err
		}
		if needsAudit() {
			if err := audit(late); err != nil {
				return nil, nil, err
			}
			audited = late
		}
		if committed {
			return job, late, nil
		}
	}
}

func (r *LateResult) equal(other *LateResult) bool {
	if other == nil || !proto.Equal(r.Result, other.Result) {
		return false
	}
	withOthersResult := *r
	withOthersResult.Result = other.Result
	return withOthersResult == *other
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

// recordLate stores a write's result in an ended job, and corrects the write's reservations.
// Where findings disagree, the one that the write happened wins.
func recordLate(
	ctx context.Context, tx *sql.Tx, key Key, ending *pb.Outcome, write *pb.Write, result *pb.WriteResult, ruling policy.Ruling,
) (*LateResult, error) {
	if addsNothing(result, write.Result) {
		if succeeded(result) && listsAsDone(ending, write.Effect.Step) { // the other attempt may have died before its audit
			return &LateResult{Result: result, Duplicate: true}, nil
		}
		return &LateResult{}, nil
	}
	late := &LateResult{Result: result}
	settledAsDone, err := wasSettledAsDone(write)
	if err != nil {
		return nil, err
	}
	accepted := result.Failure == "" // a pending write counts, since the back end has accepted it
	switch {
	case isFinal(write.Result):
		late.Contradicts = ContradictsResult
	case write.Settlement != nil && settledAsDone != accepted:
		late.Contradicts = ContradictsSettlement
	}

	if accepted {
		write.Result = result
		if late.Contradicts != "" { // the opposite finding released the reservations
			late.OnceKeyTakenBy, err = reserveAgain(ctx, tx, key, write.Effect.Step, ruling)
		}
		return late, err
	}
	if succeeded(write.Result) {
		return late, nil
	}
	write.Result = result
	if settledAsDone {
		return late, nil
	}
	return late, release(ctx, tx, key, write.Effect.Step)
}

// withdrawLate closes an attempt that changed nothing, in an ended job. If it was the last one open, the write didn't happen.
func withdrawLate(ctx context.Context, tx *sql.Tx, key Key, write *pb.Write, failure string) (*LateResult, error) {
	if !closeAttempt(write, failure) || write.OpenAttempts > 0 {
		return &LateResult{}, nil
	}
	late := &LateResult{Result: &pb.WriteResult{Failure: cmp.Or(failure, notApplied)}}
	settledAsDone, err := wasSettledAsDone(write)
	if err != nil {
		return nil, err
	}
	if settledAsDone { // the supervisor may have made the change by hand, so the reservations stay
		late.Contradicts = ContradictsSettlement
		return late, nil
	}
	return late, release(ctx, tx, key, write.Effect.Step)
}

// recordWithoutJob handles the result of a write whose job was erased or replaced.
// It stores nothing but the reservations of a write that happened or is pending.
func recordWithoutJob(
	ctx context.Context, tx *sql.Tx, key Key, gone, step string, result *pb.WriteResult, ruling policy.Ruling,
) (*LateResult, error) {
	late := &LateResult{Result: result, JobGone: gone}
	if result.Failure != "" {
		return late, nil
	}
	if gone == JobErased {
		ruling.Charges = withoutCustomer(ruling.Charges)
	} else {
		late.Contradicts = ContradictsResult // only a job that had changed nothing is replaced
	}
	var err error
	late.OnceKeyTakenBy, err = reserveAgain(ctx, tx, key, step, ruling)
	return late, err
}

// withdrawWithoutJob describes an attempt that changed nothing, and whose job was erased or replaced.
func withdrawWithoutJob(gone, failure string) *LateResult {
	late := &LateResult{JobGone: gone}
	if gone == JobErased { // the settlement is erased too, so only the audit log can show whether the two agree
		late.Result = &pb.WriteResult{Failure: cmp.Or(failure, notApplied)}
	}
	return late
}
