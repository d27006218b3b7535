package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func answerQuestions(ctx context.Context, h *hosting.Host, log *Log) error {
	return errors.Join(
		bus.Answer(ctx, h.Client, bus.AuditLog, forViewers(h.Config, log.Search)),
		bus.Answer(ctx, h.Client, bus.TicketLists, forViewers(h.Config, log.Tickets)),
		bus.Answer(ctx, h.Client, bus.Summaries, forViewers(h.Config, log.Summarise)),
		bus.Answer(ctx, h.Client, bus.Evidence, log.testify),
		bus.Answer(ctx, h.Client, bus.ErasureSearch, log.erasable), bus.Answer(ctx, h.Client, bus.Erasures+seal.Audit, log.erase),
		bus.Answer(ctx, h.Client, bus.ResumeOrders, func(ctx context.Context, order seal.Verified[*pb.ResumeOrder]) (*pb.ResumeReceipt, error) {
			return &pb.ResumeReceipt{}, resume(ctx, h, order)
		}))
}

type tenantQuery interface {
	proto.Message
	GetTenant() string
}

// forViewers answers ops about anything, and a user only about one of their own tenants.
func forViewers[Q tenantQuery, A any](c *compiled.Folder, answer func(context.Context, Q) (A, error)) func(context.Context, seal.Verified[Q]) (A, error) {
	return func(ctx context.Context, q seal.Verified[Q]) (none A, err error) {
		if !q.By(seal.Ops) && !c.Users.May(q.Signer(), settings.Viewer, q.Message().GetTenant()) {
			return none, fmt.Errorf("name a tenant for which %s has a role", q.Signer())
		}
		return answer(ctx, q.Message())
	}
}

// resume signs in the operator's stead. Every process checks the last resume at each start,
// so one under the operator's own key would bring the halt back on the day that they lose the role.
func resume(ctx context.Context, h *hosting.Host, order seal.Verified[*pb.ResumeOrder]) error {
	m, user := order.Message(), order.Signer()
	if !h.Config.MayHalt(user) {
		return fmt.Errorf("%s is not an operator", user)
	}
	halts, err := halt.InForce(ctx, h.Client)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(halts, func(s halt.State) bool { return s.Is(m.HaltSequence, m.HaltStoredAt.AsTime()) })
	if i < 0 {
		return errors.New("that halt has been cleared, or another has followed it; look again")
	}
	if tenant, _ := halts[i].Scope.Names(); !h.Config.MayResume(user, tenant) {
		return fmt.Errorf("%s is not an operator of every tenant that the halt stops", user)
	}
	return halt.Clear(ctx, h.Client, halts[i], user)
}
