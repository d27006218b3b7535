package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// visible returns the tenants that a user may look at, narrowed to one if the query names it.
func (e *executor) visible(name, only string) []string {
	return slices.DeleteFunc(e.host.Config.Users.Tenants(name, settings.Viewer), func(tenant string) bool { return only != "" && tenant != only })
}

func (e *executor) list(ctx context.Context, query seal.Verified[*pb.ApprovalQuery]) (*pb.ApprovalPage, error) {
	q, user := query.Message(), query.Signer()
	tenants := e.visible(user, q.Tenant)
	if q.Id == "" {
		jobs, err := e.ledger.Waiting(ctx, tenants, q.AfterId)
		if err != nil {
			return nil, err
		}
		approvals := page(jobs, (*pb.Job).GetApproval)
		return &pb.ApprovalPage{Approvals: approvals}, e.noteSeen(ctx, query, jobs[:len(approvals)]...)
	}
	job, err := e.ledger.ByApproval(ctx, q.Id)
	if errors.Is(err, ledger.ErrNoJob) || err == nil && !slices.Contains(tenants, job.Approval.Tenant) {
		return nil, errNoApproval
	} else if err != nil {
		return nil, err
	}
	return &pb.ApprovalPage{
		Approvals: []*pb.Approval{job.Approval}, Outcome: job.Outcome,
		Waiting: ledger.Undecided(job) || ledger.Revocable(job), RemarksSeen: job.RemarksSeen[user],
	}, e.noteSeen(ctx, query, job)
}

// noteSeen remembers which remarks a user is shown, since `approvals approve` names a plan and nothing else.
func (e *executor) noteSeen(ctx context.Context, query seal.Verified[*pb.ApprovalQuery], jobs ...*pb.Job) error {
	for _, job := range jobs {
		if remarks := len(job.Approval.Remarks); query.Message().ToShow && int(job.RemarksSeen[query.Signer()]) < remarks {
			if err := e.ledger.Seen(ctx, keyOf(job), query.Signer(), remarks); err != nil {
				return fmt.Errorf("noting what %s has seen: %w", query.Signer(), err)
			}
		}
	}
	return nil
}

// page describes as many of the jobs as fit in one answer.
func page[M proto.Message](jobs []*pb.Job, describe func(*pb.Job) M) (items []M) {
	for size := 0; len(items) < len(jobs) && size < limit.PageBytes; {
		next := describe(jobs[len(items)])
		items, size = append(items, next), size+proto.Size(next)
	}
	return items
}
