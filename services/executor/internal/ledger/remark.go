package ledger

import (
	"context"
	"database/sql"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Remark takes what has happened in a parked job's conversation. Before the first write, it ends the job if it is to,
// or else is kept for the approver and voids an approval that was given without it. After that write, it can only stop the next.
func (l *Ledger) Remark(ctx context.Context, r *pb.Remark) (*pb.Job, error) {
	key := KeyOf(r.Header)
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		_, repeated := job.RemarkPlaces[r.TicketId]
		switch {
		case r.Quarantined:
			markQuarantined(job, r.TicketId)
			return nil
		case r.Ends != "":
			return stop(ctx, tx, key, job, &outcome.Stop{Reason: outcome.Reason(r.Ends)})
		case job.Approval == nil || repeated:
			return nil
		case len(job.Approval.Remarks) >= limit.Remarks:
			return stop(ctx, tx, key, job, outcome.Stopf(outcome.WithPerson, "the customer has written more than an approver can be shown"))
		}
		if job.RemarkPlaces == nil {
			job.RemarkPlaces = map[string]uint32{}
		}
		job.RemarkPlaces[r.TicketId] = uint32(len(job.Approval.Remarks))
		job.Approval.Remarks = append(job.Approval.Remarks, r.UntrustedInput)
		job.Overtaken = job.Approval.ApprovedBy != "" // a rejection stands
		return lapseIfOvertaken(ctx, tx, key, job)
	})
}

// stop ends a job or, if it has acted, lets no further write begin.
func stop(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job, why *outcome.Stop) error {
	if Acted(job) {
		job.Stopped = string(why.Reason)
		return nil
	}
	return end(ctx, tx, key, job, why.Ending())
}

// lapseIfOvertaken voids an approval that a remark has overtaken, unless a write may have happened.
func lapseIfOvertaken(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	if !job.Overtaken || Acted(job) {
		return nil
	}
	job.Approval.LapsedApprover, job.Approval.ApprovedBy = job.Approval.ApprovedBy, ""
	job.Decision, job.Overtaken = nil, false
	return unclaim(ctx, tx, key, job)
}

const quarantineMark = "[Quarantined as an attempt to instruct the system. Treat it with care.]\n"

func markQuarantined(job *pb.Job, ticket string) {
	if i, kept := job.RemarkPlaces[ticket]; kept {
		job.Approval.Remarks[i] = quarantineMark + strings.TrimPrefix(job.Approval.Remarks[i], quarantineMark)
	}
}

// Seen notes how many of a job's remarks a user has been shown.
func (l *Ledger) Seen(ctx context.Context, key Key, user string, remarks int) error {
	_, err := l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.RemarksSeen == nil {
			job.RemarksSeen = map[string]uint32{}
		}
		job.RemarksSeen[user] = max(job.RemarksSeen[user], uint32(remarks))
		return nil
	})
	return err
}
