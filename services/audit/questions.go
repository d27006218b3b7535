package audit

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// answerQuestions subscribes to every subject on which the audit service answers.
func answerQuestions(ctx context.Context, h *hosting.Host, log *Log) error {
	answerResume := func(ctx context.Context, order seal.Verified[*pb.ResumeOrder]) (*pb.ResumeReceipt, error) {
		return &pb.ResumeReceipt{}, resume(ctx, h, order)
	}
	return errors.Join(
		bus.Answer(ctx, h.Client, bus.AuditLog, forViewers(h.Config, log.Search)),
		bus.Answer(ctx, h.Client, bus.TicketLists, forViewers(h.Config, log.Tickets)),
		bus.Answer(ctx, h.Client, bus.Summaries, forViewers(h.Config, log.Summarise)),
		bus.Answer(ctx, h.Client, bus.Evidence, log.answerEvidence),
		bus.Answer(ctx, h.Client, bus.ErasureSearch, log.findErasable),
		bus.Answer(ctx, h.Client, bus.Erasures+seal.Audit, log.erase),
		bus.Answer(ctx, h.Client, bus.ResumeOrders, answerResume),
	)
}

type tenantQuery interface {
	proto.Message
	GetTenant() string
}

// forViewers answers ops about anything, and a user only about one of their own tenants.
func forViewers[Q tenantQuery, A any](
	folder *compiled.Folder, answer func(context.Context, Q) (A, error),
) func(context.Context, seal.Verified[Q]) (A, error) {
	return func(ctx context.Context, query seal.Verified[Q]) (A, error) {
		allowed := query.By(seal.Ops) || folder.Users.May(query.Signer(), settings.Viewer, query.Message().GetTenant())
		if !allowed {
			var none A
			return none, fmt.Errorf("name a tenant for which %s has a role", query.Signer())
		}
		return answer(ctx, query.Message())
	}
}
