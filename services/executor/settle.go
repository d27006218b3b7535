package executor

import (
	"context"
	"errors"
	"strconv"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

func (e *executor) listUnsettled(ctx context.Context, query seal.Verified[*pb.UnsettledQuery]) (*pb.UnsettledPage, error) {
	jobs, err := e.ledger.Unsettled(ctx, e.visible(query.Signer(), query.Message().Tenant), query.Message().AfterId)
	return &pb.UnsettledPage{Writes: page(jobs, ledger.Describe)}, err
}

// settle takes a person's finding. It sends nothing to the target, whatever that is.
func (e *executor) settle(ctx context.Context, s seal.Verified[*pb.Settlement]) (*pb.DecisionReceipt, error) {
	job, err := e.ledger.ByUnsettled(ctx, s.Message().Id)
	if errors.Is(err, ledger.ErrNoJob) || err == nil && !e.supervises(s.Signer(), keyOf(job).Tenant) {
		return nil, errors.New("none of this supervisor's tenants has an unsettled write with that id")
	} else if err != nil {
		return nil, err
	}
	write := ledger.Describe(job)
	return &pb.DecisionReceipt{}, e.ledger.Settle(ctx, keyOf(job), s, func() error {
		return e.host.Record(ctx, job.Permit.Header, event.Event{
			Kind: event.EffectSettled, Tool: write.Effect.Tool, Customer: write.Customer,
			Facts:    event.Facts{"step": write.Effect.Step, "supervisor": s.Signer(), "happened": strconv.FormatBool(s.Message().Happened)},
			Personal: event.Personal{"comment": s.Message().Comment},
		})
	})
}
