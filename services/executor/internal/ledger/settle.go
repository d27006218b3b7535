package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrContradicted means that a settlement was audited but not stored, because the write's result came first and says the opposite.
var ErrContradicted = errors.New("the write's own result has just arrived, and says the opposite; see the audit log")

var errSettled = errors.New("this write has already been settled")

// inDoubt reports whether a write may or may not have happened.
func inDoubt(w *pb.Write) bool {
	if w == nil || w.Settlement != nil {
		return false
	}
	unknown := w.Result == nil && w.OpenAttempts > 0
	return unknown || w.Result.GetPending() != ""
}

// unsettledWrite returns the write that an ended job left in doubt. Writes run in turn, so there is one at most.
func unsettledWrite(job *pb.Job) *pb.Write {
	i := slices.IndexFunc(job.Writes, inDoubt)
	if i < 0 || job.Outcome == nil {
		return nil
	}
	return job.Writes[i]
}

// wasSettledAsDone reports whether a supervisor has found that a write happened. Settle stores only verified settlements.
func wasSettledAsDone(w *pb.Write) (bool, error) {
	settlement := &pb.Settlement{}
	if err := proto.Unmarshal(w.Settlement.GetPayload(), settlement); err != nil {
		return false, fmt.Errorf("decoding a settlement: %w", err)
	}
	return settlement.Happened, nil
}

// DescribeUnsettled returns what a person needs in order to settle a job's write, or nil if none is in doubt.
func DescribeUnsettled(job *pb.Job) *pb.Unsettled {
	write := unsettledWrite(job)
	if write == nil {
		return nil
	}
	state := "unknown"
	if write.Result != nil {
		state = "pending"
	}
	header := job.GetPermit().GetHeader()
	return &pb.Unsettled{
		Id:          tool.EffectKey(header.Tenant, header.TicketId, write.Effect.Step),
		Tenant:      header.Tenant,
		TicketId:    header.TicketId,
		Customer:    job.Frozen.GetCustomer(),
		Effect:      write.Effect,
		State:       state,
		Detail:      job.Outcome.Detail,
		BegunAt:     write.BegunAt,
		SettleAfter: write.LeaseUntil,
	}
}

// Unsettled returns some of the tenants' jobs that have a write in doubt, in order of its id, from after the one given.
func (l *Ledger) Unsettled(ctx context.Context, tenants []string, afterID string) ([]*pb.Job, error) {
	list, args := tenantList(tenants, afterID, jobsPerPage)
	return l.queryJobs(ctx, `SELECT job FROM interlock_jobs
		WHERE tenant IN `+list+` AND unsettled_id > $1 ORDER BY unsettled_id LIMIT $2`, args...)
}

// ByUnsettled returns the job that has a write in doubt with the given id.
func (l *Ledger) ByUnsettled(ctx context.Context, id string) (*pb.Job, error) {
	return l.queryJob(ctx, `SELECT job FROM interlock_jobs WHERE unsettled_id = $1`, id)
}

// Settle stores a supervisor's finding once audit has returned nil. If the write never happened, its reservations are released.
func (l *Ledger) Settle(ctx context.Context, key Key, settlement seal.Verified[*pb.Settlement], audit func() error) error {
	finding := settlement.Message()
	job, err := l.Job(ctx, key)
	if err != nil {
		return err
	}
	write, err := writeToSettle(job, finding.Id)
	if err != nil {
		return err
	}
	step := write.Effect.Step

	// The audit comes before the transaction, which must never wait for the bus. So the checks are made again within it.
	if err := audit(); err != nil {
		return err
	}
	_, err = l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if resultContradicts(writeOf(job, step), finding) {
			return ErrContradicted
		}
		write, err := writeToSettle(job, finding.Id)
		if err != nil {
			return err
		}
		write.Settlement = settlement.Sealed()
		if finding.Happened {
			return nil
		}
		return release(ctx, tx, key, step)
	})
	return err
}

// writeToSettle returns the job's write in doubt, if it has the given id and no executor can still be sending it.
func writeToSettle(job *pb.Job, id string) (*pb.Write, error) {
	write := unsettledWrite(job)
	if write == nil || DescribeUnsettled(job).Id != id {
		return nil, errSettled
	}
	if wait := time.Until(write.LeaseUntil.AsTime()); wait > 0 {
		wait = wait.Truncate(time.Second) + time.Second
		return nil, fmt.Errorf("an executor may still be sending this write; look at the target again in %s", wait)
	}
	return write, nil
}

// resultContradicts reports whether a late result has ended the doubt about a write, and disagrees with a supervisor's finding.
func resultContradicts(write *pb.Write, finding *pb.Settlement) bool {
	if write == nil || write.Settlement != nil || inDoubt(write) {
		return false
	}
	return succeeded(write.Result) != finding.Happened
}
