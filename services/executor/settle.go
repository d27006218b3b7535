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

var errNoUnsettledWrite = errors.New("none of this supervisor's tenants has an unsettled write with that id")

// listUnsettled answers with a page of the writes in doubt that a user may see.
func (e *executor) listUnsettled(ctx context.Context, query seal.Verified[*pb.UnsettledQuery]) (*pb.UnsettledPage, error) {
	tenants := e.visibleTenants(query.Signer(), query.Message().Tenant)
	jobs, err := e.ledger.Unsettled(ctx, tenants, query.Message().AfterId)
	if err != nil {
		return nil, err
	}
	return &pb.UnsettledPage{Writes: page(jobs, ledger.DescribeUnsettled)}, nil
}

// settle stores a supervisor's finding of whether a write in doubt happened. It sends nothing to the back end.
func (e *executor) settle(ctx context.Context, settlement seal.Verified[*pb.Settlement]) (*pb.DecisionReceipt, error) {
	job, err := e.ledger.ByUnsettled(ctx, settlement.Message().Id)
	if errors.Is(err, ledger.ErrNoJob) {
		return nil, errNoUnsettledWrite
	}
	if err != nil {
		return nil, err
	}
	if !e.supervises(settlement.Signer(), keyOf(job).Tenant) {
		return nil, errNoUnsettledWrite
	}

	settled := settledEvent(ledger.DescribeUnsettled(job), settlement)
	audit := func() error { return e.host.Record(ctx, job.Permit.Header, settled) }
	err = e.ledger.Settle(ctx, keyOf(job), settlement, audit)
	if errors.Is(err, ledger.ErrContradicted) { // the log has the finding already, and must not leave it unchallenged
		settled.Incident = true
		settled.Facts["contradicts"] = ledger.ContradictsResult
		return nil, errors.Join(err, audit())
	}
	if err != nil {
		return nil, err
	}
	return &pb.DecisionReceipt{}, nil
}

func settledEvent(write *pb.Unsettled, settlement seal.Verified[*pb.Settlement]) event.Event {
	finding := settlement.Message()
	happened := strconv.FormatBool(finding.Happened)
	return event.Event{
		Kind:     event.EffectSettled,
		Tool:     write.Effect.Tool,
		Customer: write.Customer,
		Facts:    event.Facts{"step": write.Effect.Step, "supervisor": settlement.Signer(), "happened": happened},
		Personal: event.Personal{"comment": finding.Comment},
	}
}
