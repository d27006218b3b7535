package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The reasons why a decision is not taken.
var (
	ErrNotWaiting    = errors.New("this approval has already been decided, or has expired")
	ErrOtherApproval = errors.New("the decision is not about the plan that is waiting")
	ErrLookAgain     = errors.New("the customer has written since you last looked at this plan; read what they wrote, and decide again")
)

const (
	// rewake is how long a job that was woken has to end before it is woken again.
	rewake   = time.Minute
	pageJobs = 100
)

// Park makes an admitted job wait for a supervisor.
func (l *Ledger) Park(ctx context.Context, key Key, a *pb.Approval) (*pb.Job, error) {
	return l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Approval == nil && job.Frozen == nil {
			job.Approval = a
		}
		return nil
	})
}

// Decide stores a decision on a waiting approval, and makes its job due. An approval must have been made with every remark
// in view. A rejection needn't, and also takes back an approval whose plan has begun no write.
func (l *Ledger) Decide(ctx context.Context, decision seal.Verified[*pb.Decision]) (*pb.Job, error) {
	d := decision.Message()
	key := Key{Tenant: d.Approval.GetTenant(), Ticket: d.Approval.GetTicketId()}
	return l.transact(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		switch {
		case !SamePlan(d.Approval, job):
			return ErrOtherApproval
		case !Undecided(job) && (d.Approved || !Revocable(job)):
			return ErrNotWaiting
		case d.Approved && !SeenAll(d.Approval, job):
			return ErrLookAgain
		}
		job.Decision, job.Approval.ApprovedBy = decision.Sealed(), ""
		if d.Approved {
			job.Approval.ApprovedBy = decision.Signer()
		}
		return unclaim(ctx, tx, key, job)
	})
}

// NameApprovers fills in ApprovedBy for the open jobs that the first release decided, so that they too can be seen and taken back.
// The approver of a decision that is none is empty.
func (l *Ledger) NameApprovers(ctx context.Context, approver func(*pb.Sealed) string) error {
	jobs, err := l.jobs(ctx, `SELECT job FROM interlock_jobs WHERE wake_at IS NOT NULL AND waits_until IS NULL AND approval_id IS NOT NULL`)
	for i := 0; i < len(jobs) && err == nil; i++ {
		_, err = l.update(ctx, KeyOf(jobs[i].Permit.GetHeader()), func(_ *sql.Tx, job *pb.Job) error {
			job.Approval.ApprovedBy = cmp.Or(job.Approval.ApprovedBy, approver(job.Decision))
			return nil
		})
	}
	return err
}

// Undecided reports whether a job waits for a supervisor.
func Undecided(job *pb.Job) bool {
	return job.Approval != nil && job.Decision == nil && job.Outcome == nil && !Expired(job.Approval)
}

// Revocable reports whether a job is approved, and can still be stopped before its first write.
func Revocable(job *pb.Job) bool {
	return job.Approval.GetApprovedBy() != "" && job.Outcome == nil && !Acted(job) && !Expired(job.Approval)
}

// SamePlan reports whether a decision's approval is the job's own, whatever has been remarked and decided since.
func SamePlan(decided *pb.Approval, job *pb.Job) bool {
	if decided == nil || job.Approval == nil {
		return false
	}
	decided = proto.CloneOf(decided)
	decided.Remarks, decided.ApprovedBy, decided.LapsedApprover = job.Approval.Remarks, job.Approval.ApprovedBy, job.Approval.LapsedApprover
	return proto.Equal(decided, job.Approval)
}

// SeenAll reports whether a decision was made with each of the job's remarks in view. Remarks are only ever added.
func SeenAll(decided *pb.Approval, job *pb.Job) bool {
	return len(decided.Remarks) == len(job.Approval.Remarks)
}

// Expired reports whether it is too late to decide an approval or to spend it.
func Expired(a *pb.Approval) bool { return !time.Now().Before(a.GetExpiresAt().AsTime()) }

// ByApproval returns the job that an approval belongs to.
func (l *Ledger) ByApproval(ctx context.Context, id string) (*pb.Job, error) {
	return l.find(ctx, `SELECT job FROM interlock_jobs WHERE approval_id = $1`, id)
}

// Waiting returns some of the tenants' undecided and revocable jobs, in order of approval id, from after the one given.
func (l *Ledger) Waiting(ctx context.Context, tenants []string, afterID string) ([]*pb.Job, error) {
	among, args := among(tenants, afterID, time.Now().UnixNano(), pageJobs)
	return l.jobs(ctx, `SELECT job FROM interlock_jobs
		WHERE tenant IN `+among+` AND approval_id > $1 AND waits_until > $2 ORDER BY approval_id LIMIT $3`, args...)
}

// among returns a list of placeholders for the tenants, which it adds to a query's other arguments.
func among(tenants []string, args ...any) (string, []any) {
	list := "(NULL"
	for _, tenant := range tenants {
		args = append(args, tenant)
		list += fmt.Sprintf(", $%d", len(args))
	}
	return list + ")", args
}

// Due returns some of the jobs that have been decided, have expired or have stalled, and that nobody has woken lately.
func (l *Ledger) Due(ctx context.Context) ([]*pb.Job, error) {
	return l.jobs(ctx, `SELECT job FROM interlock_jobs WHERE wake_at <= $1 ORDER BY wake_at LIMIT $2`, time.Now().UnixNano(), pageJobs)
}

// Woken notes that a message for a job, which was due at the given time, is on the bus.
func (l *Ledger) Woken(ctx context.Context, key Key, due time.Time) error {
	return l.exec(ctx, `UPDATE interlock_jobs SET wake_at = $3 WHERE tenant = $1 AND ticket = $2 AND wake_at <= $4`,
		key.Tenant, key.Ticket, due.Add(rewake).UnixNano(), due.UnixNano())
}

func (l *Ledger) jobs(ctx context.Context, query string, args ...any) ([]*pb.Job, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []*pb.Job
	for rows.Next() {
		job, err := scanJob(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, job)
	}
	return all, rows.Err()
}
