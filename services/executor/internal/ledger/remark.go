package ledger

import (
	"context"
	"database/sql"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// AddRemark applies a customer's later message to a job.
//
// Before the job's first write, a remark that withdraws the request ends the job. Any other is kept for the approver,
// and voids an approval that was given without it. After the first write, a remark can only stop the next write.
func (l *Ledger) AddRemark(ctx context.Context, remark *pb.Remark) (*pb.Job, error) {
	key := KeyOf(remark.Header)
	return l.updateUnlessEnded(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		_, repeated := job.RemarkPlaces[remark.TicketId]
		switch {
		case remark.Quarantined:
			markQuarantined(job, remark.TicketId)
			return nil
		case remark.Ends != "":
			return stopJob(ctx, tx, key, job, &outcome.Stop{Reason: outcome.Reason(remark.Ends)})
		case job.Approval == nil || repeated:
			return nil
		case len(job.Approval.Remarks) >= limit.RemarksPerApproval:
			why := outcome.Stopf(outcome.WithPerson, "the customer has written more than an approver can be shown")
			return stopJob(ctx, tx, key, job, why)
		}
		if job.RemarkPlaces == nil {
			job.RemarkPlaces = map[string]uint32{}
		}
		job.RemarkPlaces[remark.TicketId] = uint32(len(job.Approval.Remarks))
		job.Approval.Remarks = append(job.Approval.Remarks, remark.UntrustedInput)
		job.Overtaken = job.Approval.ApprovedBy != "" // a remark voids an approval, but not a rejection
		return lapseIfOvertaken(ctx, tx, key, job)
	})
}

// stopJob ends a job or, if it has sent a write, lets no further write begin.
func stopJob(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job, why *outcome.Stop) error {
	if AnySent(job) {
		job.Stopped = string(why.Reason)
		return nil
	}
	return end(ctx, tx, key, job, why.Ending())
}

// lapseIfOvertaken parks a job again if a remark came after its approval, unless a write may have happened.
func lapseIfOvertaken(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	if !job.Overtaken || AnySent(job) {
		return nil
	}
	job.Approval.LapsedApprover = job.Approval.ApprovedBy
	job.Approval.ApprovedBy = ""
	job.Decision = nil
	job.Overtaken = false
	return unfreeze(ctx, tx, key, job)
}

const quarantineMark = "[Quarantined as an attempt to instruct the system. Treat it with care.]\n"

// markQuarantined puts a warning before the remark that came from a ticket, once.
func markQuarantined(job *pb.Job, ticket string) {
	if i, stored := job.RemarkPlaces[ticket]; stored {
		job.Approval.Remarks[i] = quarantineMark + strings.TrimPrefix(job.Approval.Remarks[i], quarantineMark)
	}
}

// MarkSeen notes how many of a job's remarks a user has been shown.
func (l *Ledger) MarkSeen(ctx context.Context, key Key, user string, remarks int) error {
	_, err := l.updateUnlessEnded(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.RemarksSeen == nil {
			job.RemarksSeen = map[string]uint32{}
		}
		job.RemarksSeen[user] = max(job.RemarksSeen[user], uint32(remarks))
		return nil
	})
	return err
}
