package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The reasons why Decide refuses a decision. Supervisors read them.
var (
	ErrNotWaiting    = errors.New("this approval has already been decided, or has expired")
	ErrOtherApproval = errors.New("the decision is not about the plan that is waiting")
	ErrLookAgain     = errors.New("the customer has written since you last looked at this plan; read what they wrote, and decide again")
)

// Park makes a job wait for a supervisor, unless it is parked or frozen already.
func (l *Ledger) Park(ctx context.Context, key Key, approval *pb.Approval) (*pb.Job, error) {
	return l.updateUnlessEnded(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Approval == nil && job.Frozen == nil {
			job.Approval = approval
		}
		return nil
	})
}

// Decide stores a supervisor's decision, and makes its job due. An approval must have been given with every remark in view.
// A rejection needn't, and can also take back an approval whose job has sent no write.
func (l *Ledger) Decide(ctx context.Context, verified seal.Verified[*pb.Decision]) (*pb.Job, error) {
	decision := verified.Message()
	key := Key{Tenant: decision.Approval.GetTenant(), Ticket: decision.Approval.GetTicketId()}
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		revokes := !decision.Approved && Revocable(job)
		switch {
		case !SamePlan(decision.Approval, job):
			return ErrOtherApproval
		case !Undecided(job) && !revokes:
			return ErrNotWaiting
		case decision.Approved && !SawAllRemarks(decision.Approval, job):
			return ErrLookAgain
		}
		job.Decision = verified.Sealed()
		job.Approval.ApprovedBy = ""
		if decision.Approved {
			job.Approval.ApprovedBy = verified.Signer()
		}
		return unfreeze(ctx, tx, key, job) // a job whose approval is taken back may be frozen already
	})
}

// BackfillApprovers sets ApprovedBy in the open jobs that the first release decided, so that they too are listed and can be
// taken back. approverOf returns "" for a decision that is not an approval.
func (l *Ledger) BackfillApprovers(ctx context.Context, approverOf func(*pb.Sealed) string) error {
	const decidedButUnlisted = `SELECT job FROM interlock_jobs
		WHERE wake_at IS NOT NULL AND waits_until IS NULL AND approval_id IS NOT NULL`
	jobs, err := l.queryJobs(ctx, decidedButUnlisted)
	if err != nil {
		return err
	}
	setApprover := func(_ *sql.Tx, job *pb.Job) error {
		job.Approval.ApprovedBy = cmp.Or(job.Approval.ApprovedBy, approverOf(job.Decision))
		return nil
	}
	for _, job := range jobs {
		if _, err := l.updateUnlessEnded(ctx, KeyOf(job.Permit.GetHeader()), setApprover); err != nil {
			return err
		}
	}
	return nil
}

// isParked reports whether a job has an approval and has come no further, whether or not that has expired.
func isParked(job *pb.Job) bool {
	return job.Approval != nil && job.Decision == nil && job.Frozen == nil && job.Outcome == nil
}

// Undecided reports whether a job waits for a supervisor.
func Undecided(job *pb.Job) bool {
	return job.Approval != nil && job.Decision == nil && job.Outcome == nil && !Expired(job.Approval)
}

// Revocable reports whether a job is approved, and can still be stopped before its first write.
func Revocable(job *pb.Job) bool {
	return job.Approval.GetApprovedBy() != "" && job.Outcome == nil && !AnySent(job) && !Expired(job.Approval)
}

// SamePlan reports whether the approval that a supervisor signed is the job's own. It ignores the fields that change while a job waits.
func SamePlan(signed *pb.Approval, job *pb.Job) bool {
	if signed == nil || job.Approval == nil {
		return false
	}
	signed = proto.CloneOf(signed)
	signed.Remarks = job.Approval.Remarks
	signed.ApprovedBy = job.Approval.ApprovedBy
	signed.LapsedApprover = job.Approval.LapsedApprover
	return proto.Equal(signed, job.Approval)
}

// SawAllRemarks reports whether a supervisor signed with each of the job's remarks in view.
// Counting is enough, because remarks are only ever added.
func SawAllRemarks(signed *pb.Approval, job *pb.Job) bool {
	return len(signed.Remarks) == len(job.Approval.Remarks)
}

// Expired reports whether it is too late to decide an approval or to spend it.
func Expired(approval *pb.Approval) bool { return !time.Now().Before(approval.GetExpiresAt().AsTime()) }

// ByApproval returns the job that an approval belongs to.
func (l *Ledger) ByApproval(ctx context.Context, id string) (*pb.Job, error) {
	return l.queryJob(ctx, `SELECT job FROM interlock_jobs WHERE approval_id = $1`, id)
}

// Waiting returns some of the tenants' undecided and revocable jobs, in order of approval id, from after the one given.
func (l *Ledger) Waiting(ctx context.Context, tenants []string, afterID string) ([]*pb.Job, error) {
	list, args := tenantList(tenants, afterID, time.Now().UnixNano(), jobsPerPage)
	return l.queryJobs(ctx, `SELECT job FROM interlock_jobs
		WHERE tenant IN `+list+` AND approval_id > $1 AND waits_until > $2 ORDER BY approval_id LIMIT $3`, args...)
}
