package executor

import (
	"context"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// tellPlanner reports how the last write of an ended job fared.
func (e *executor) tellPlanner(ctx context.Context, t *compiled.Tenant, job *pb.Job) {
	if job.Outcome == nil || len(job.Writes) == 0 {
		return
	}
	switch last := job.Writes[len(job.Writes)-1]; {
	case last.Result == nil:
	case last.Result.Failure == "":
		e.host.Learned.Report(ctx, job.Permit.Header, pb.SkillReport_KIND_WRITE_DONE)
	case !takesCustomersValues(t.Tools[last.Effect.Tool]):
		e.host.Learned.Report(ctx, job.Permit.Header, pb.SkillReport_KIND_WRITE_REFUSED)
	}
}

// takesCustomersValues reports whether a customer could make a call fail at will.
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
