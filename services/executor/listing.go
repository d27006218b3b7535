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

// listApprovals answers with a page of the approvals that wait, or with the one that the query names, whatever its state.
func (e *executor) listApprovals(ctx context.Context, query seal.Verified[*pb.ApprovalQuery]) (*pb.ApprovalPage, error) {
	tenants := e.visibleTenants(query.Signer(), query.Message().Tenant)
	if query.Message().Id != "" {
		return e.showApproval(ctx, query, tenants)
	}
	jobs, err := e.ledger.Waiting(ctx, tenants, query.Message().AfterId)
	if err != nil {
		return nil, err
	}
	approvals := page(jobs, (*pb.Job).GetApproval)
	return &pb.ApprovalPage{Approvals: approvals}, e.markRemarksSeen(ctx, query, jobs[:len(approvals)]...)
}

func (e *executor) showApproval(ctx context.Context, query seal.Verified[*pb.ApprovalQuery], tenants []string) (*pb.ApprovalPage, error) {
	job, err := e.ledger.ByApproval(ctx, query.Message().Id)
	if errors.Is(err, ledger.ErrNoJob) {
		return nil, errNoApproval
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(tenants, job.Approval.Tenant) {
		return nil, errNoApproval
	}
	answer := &pb.ApprovalPage{
		Approvals:   []*pb.Approval{job.Approval},
		Outcome:     job.Outcome,
		Waiting:     ledger.Undecided(job) || ledger.Revocable(job),
		RemarksSeen: job.RemarksSeen[query.Signer()],
	}
	return answer, e.markRemarksSeen(ctx, query, job)
}

// markRemarksSeen stores how many remarks a user is shown. `approvals approve` names only a plan,
// so this is how it knows what the user had in view.
func (e *executor) markRemarksSeen(ctx context.Context, query seal.Verified[*pb.ApprovalQuery], jobs ...*pb.Job) error {
	if !query.Message().ToShow {
		return nil
	}
	user := query.Signer()
	for _, job := range jobs {
		remarks := len(job.Approval.Remarks)
		if int(job.RemarksSeen[user]) >= remarks {
			continue
		}
		if err := e.ledger.MarkSeen(ctx, keyOf(job), user, remarks); err != nil {
			return fmt.Errorf("noting what %s has seen: %w", user, err)
		}
	}
	return nil
}

// visibleTenants returns the tenants that a user may look at, narrowed to one unless only is "".
func (e *executor) visibleTenants(user, only string) []string {
	tenants := e.host.Config.Users.Tenants(user, settings.Viewer)
	if only == "" {
		return tenants
	}
	return slices.DeleteFunc(tenants, func(tenant string) bool { return tenant != only })
}

// page describes as many of the jobs as fit in one answer.
func page[M proto.Message](jobs []*pb.Job, describe func(*pb.Job) M) []M {
	var items []M
	size := 0
	for _, job := range jobs {
		if size >= limit.PageBytes {
			break
		}
		item := describe(job)
		items = append(items, item)
		size += proto.Size(item)
	}
	return items
}
