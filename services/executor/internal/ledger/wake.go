package ledger

import (
	"context"
	"fmt"
	"time"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// wakeAgainAfter is how long a job that was frozen or woken has to end, before it is due again.
const wakeAgainAfter = time.Minute

// wakeTime returns when a job is next due for a wake-up, if it needs one.
func wakeTime(job *pb.Job) (at time.Time, needed bool) {
	switch {
	case job.Outcome != nil:
		return time.Time{}, false
	case job.Frozen != nil: // only the ledger can end the ticket now, so the job must not depend on one message
		return time.Now().Add(wakeAgainAfter), true
	case job.Approval == nil: // the plan's own message is still on the bus
		return time.Time{}, false
	case job.Decision == nil:
		return job.Approval.ExpiresAt.AsTime(), true
	default:
		return time.Now(), true
	}
}

// Due returns some of the jobs that have been decided, have expired or have stalled, and that nobody has woken lately.
func (l *Ledger) Due(ctx context.Context) ([]*pb.Job, error) {
	const query = `SELECT job FROM interlock_jobs WHERE wake_at <= $1 ORDER BY wake_at LIMIT $2`
	return l.queryJobs(ctx, query, time.Now().UnixNano(), jobsPerPage)
}

// MarkWoken notes that a wake-up is on the bus for a job that was due at the given time.
func (l *Ledger) MarkWoken(ctx context.Context, key Key, due time.Time) error {
	ctx, cancel := withTimeout(ctx)
	defer cancel()
	const update = `UPDATE interlock_jobs SET wake_at = $3 WHERE tenant = $1 AND ticket = $2 AND wake_at <= $4`
	if _, err := l.db.ExecContext(ctx, update, key.Tenant, key.Ticket, due.Add(wakeAgainAfter).UnixNano(), due.UnixNano()); err != nil {
		return fmt.Errorf("marking a job as woken: %w", err)
	}
	return nil
}
