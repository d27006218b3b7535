package executor

import (
	"context"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// tellPlanner reports whether the last write of an ended job worked, so that the planner can judge a learned skill.
// A refusal that the customer could have caused doesn't count against the skill.
func (e *executor) tellPlanner(ctx context.Context, tenant *compiled.Tenant, job *pb.Job) {
	if job.Outcome == nil || len(job.Writes) == 0 {
		return
	}
	last := job.Writes[len(job.Writes)-1]
	if last.Result == nil {
		return
	}
	switch {
	case last.Result.Failure == "":
		e.host.Learned.Report(ctx, job.Permit.Header, pb.SkillReport_KIND_WRITE_DONE)
	case !takesCustomersValues(tenant.Tools[last.Effect.Tool]):
		e.host.Learned.Report(ctx, job.Permit.Header, pb.SkillReport_KIND_WRITE_REFUSED)
	}
}

// takesCustomersValues reports whether a customer could make a call fail at will. It assumes so of a tool that no longer exists.
func takesCustomersValues(t *tool.Tool) bool {
	if t == nil {
		return true
	}
	for _, param := range t.Params {
		if param.Untrusted {
			return true
		}
	}
	return false
}
