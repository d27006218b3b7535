package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// inDoubt reports whether a write may or may not have happened.
func inDoubt(w *pb.Write) bool {
	return w != nil && w.Settlement == nil && (w.Result == nil && w.OpenAttempts > 0 || w.Result.GetPending() != "")
}

// unsettled returns the write that an ended job left in doubt. Writes run in turn, so there is one at most.
func unsettled(job *pb.Job) *pb.Write {
	if i := slices.IndexFunc(job.Writes, inDoubt); i >= 0 && job.Outcome != nil {
		return job.Writes[i]
	}
	return nil
}

// Describe returns what a person needs in order to settle a job's write, or nil if none is in doubt.
func Describe(job *pb.Job) *pb.Unsettled {
	w, h := unsettled(job), job.GetPermit().GetHeader()
	if w == nil {
		return nil
	}
	u := &pb.Unsettled{
		Id: tool.EffectKey(h.Tenant, h.TicketId, w.Effect.Step), Tenant: h.Tenant, TicketId: h.TicketId, Customer: job.Frozen.GetCustomer(),
		Effect: w.Effect, State: "unknown", Detail: job.Outcome.Detail, BegunAt: w.BegunAt, SettleAfter: w.LeaseUntil,
	}
	if w.Result != nil {
		u.State = "pending"
	}
	return u
}

// Unsettled returns some of the tenants' jobs that have a write in doubt, in order of its id, from after the one given.
func (l *Ledger) Unsettled(ctx context.Context, tenants []string, afterID string) ([]*pb.Job, error) {
	among, args := among(tenants, afterID, pageJobs)
	return l.jobs(ctx, `SELECT job FROM interlock_jobs WHERE tenant IN `+among+` AND unsettled_id > $1 ORDER BY unsettled_id LIMIT $2`, args...)
}

// ByUnsettled returns the job that has a write in doubt with the given id.
func (l *Ledger) ByUnsettled(ctx context.Context, id string) (*pb.Job, error) {
	return l.find(ctx, `SELECT job FROM interlock_jobs WHERE unsettled_id = $1`, id)
}

// Settle stores a person's finding once audit has returned nil. If the write never happened, its reservations are freed.
func (l *Ledger) Settle(ctx context.Context, key Key, s seal.Verified[*pb.Settlement], audit func() error) error {
	find := func(job *pb.Job) (*pb.Write, error) {
		w := unsettled(job)
		if w == nil || Describe(job).Id != s.Message().Id {
			return nil, errors.New("this write has already been settled")
		}
		if wait := time.Until(w.LeaseUntil.AsTime()); wait > 0 {
			return nil, fmt.Errorf("an executor may still be sending this write; look at the target again in %s", wait.Truncate(time.Second)+time.Second)
		}
		return w, nil
	}
	job, err := l.Job(ctx, key)
	if err == nil {
		_, err = find(job)
	}
	if err == nil {
		err = audit() // outside the transaction, which must never wait for the bus
	}
	if err == nil {
		_, err = l.transact(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
			w, err := find(job)
			if err != nil {
				return err
			}
			if w.Settlement = s.Sealed(); s.Message().Happened {
				return nil
			}
			return release(ctx, tx, key, w.Effect.Step)
		})
	}
	return err
}
