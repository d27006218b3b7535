package executor

import (
	"context"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// announce queues word of a waiting plan for the console's webhook, if there is one.
func (e *executor) announce(ctx context.Context, job *pb.Job) error {
	a := job.Approval
	if e.host.Config.Console.Webhook == nil || a == nil || job.Decision != nil || job.Outcome != nil {
		return nil
	}
	m := &pb.Announcement{Header: &pb.Header{Tenant: a.Tenant, Skill: a.Skill}, ApprovalId: a.Id, ExpiresAt: a.ExpiresAt}
	for _, effect := range a.Effects {
		m.Tools = append(m.Tools, effect.Tool)
	}
	return e.host.Send(ctx, m)
}
