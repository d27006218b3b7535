package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// jobForPlan adds a plan to the ledger, if it has risk's permit for that very ticket, and returns the ticket's job.
func (e *executor) jobForPlan(ctx context.Context, d *stage.Delivery[*pb.Plan]) (*pb.Job, error) {
	plan := d.Message()
	permit, err := seal.Open[*pb.Permit](e.host.Keys, plan.GetPermit())
	switch {
	case err != nil:
		return nil, stage.Refusef("the plan has no valid permit: %w", err)
	case !proto.Equal(permit.Message().GetHeader(), d.Header):
		return nil, stage.Refusef("the permit is for another ticket, requester or skill")
	case d.Header.GetMode() != pb.Mode_MODE_LIVE:
		return nil, stage.Refusef("the plan is only a simulation")
	}

	received := &pb.Job{Permit: permit.Message(), Simulation: plan.GetSimulation(), BusSequence: d.Sequence}
	stored, err := e.ledger.Add(ctx, received)
	if err != nil {
		return nil, err
	}
	if err := checkSameTicket(stored, received); err != nil {
		return nil, err
	}
	return stored, nil
}

// checkSameTicket returns an error unless a received plan may go on with the job that the ledger has under its ticket's id.
func checkSameTicket(stored, received *pb.Job) error {
	storedHeader, storedState := stored.Permit.Header, stored.Permit.GetState()
	header, state := received.Permit.Header, received.Permit.GetState()

	// A redelivery has the bus sequence of the first delivery. The same plan under another sequence was published again.
	sameArrival := proto.Equal(storedState.GetArrival().GetReceivedAt(), state.GetArrival().GetReceivedAt())
	sameSimulation := stored.Simulation.GetRunId() == received.Simulation.GetRunId()
	if sameArrival && sameSimulation && stored.BusSequence != received.BusSequence {
		return &stage.Refusal{Reason: outcome.Replayed, Cause: errors.New("the ticket already has a plan")}
	}

	// Ingest accepts a ticket's id twice only if the bus has lost its records, and the ledger has outlived them.
	sameRequester := proto.Equal(storedHeader.GetRequester(), header.GetRequester())
	if !sameRequester || storedState.GetUntrustedInput() != state.GetUntrustedInput() {
		return &outcome.Stop{Reason: outcome.IDReused}
	}
	if storedHeader.GetAttempt() != header.Attempt {
		return outcome.Stopf(outcome.AlreadyEnded, "the ledger holds another attempt at it")
	}
	return nil
}

// jobForWake returns the job that a wake-up names. An executor sends one for a job that is due.
// Any other sender has lost track of the ticket, and asks for it to be ended.
func (e *executor) jobForWake(ctx context.Context, d *stage.Delivery[*pb.Wake]) (*pb.Job, error) {
	if !d.By(seal.Executor) {
		return e.endLostTicket(ctx, d.Header, cmp.Or(outcome.Reason(d.Message().Reason), outcome.Restored))
	}
	job, err := e.ledger.Job(ctx, ledger.KeyOf(d.Header))
	if errors.Is(err, ledger.ErrOtherAttempt) {
		return nil, &outcome.Stop{Reason: outcome.AlreadyEnded}
	}
	return job, err
}

// endLostTicket ends a ticket that was unfinished in a restored backup, or whose record on the bus was lost.
//
// The job that it returns is not stored. Its outcome lists every write that the ledger knows to have been done, by whichever
// attempt at the ticket. It has no reply, since the customer may have had that already.
func (e *executor) endLostTicket(ctx context.Context, header *pb.Header, reason outcome.Reason) (*pb.Job, error) {
	why := &outcome.Stop{Reason: reason}
	lost := &pb.Job{Permit: &pb.Permit{Header: header}, Outcome: why.Ending()}
	stored, err := e.ledger.Abort(ctx, ledger.Key{Tenant: header.Tenant, Ticket: header.TicketId}, why)
	if errors.Is(err, ledger.ErrNoJob) {
		return lost, nil
	}
	if err != nil {
		return nil, err
	}

	sameRequester := proto.Equal(stored.Permit.Header.Requester, header.Requester)
	ledgerKnowsMore := stored.Outcome.Reason != lost.Outcome.Reason
	if sameRequester && ledgerKnowsMore {
		why.Cause = strings.TrimSpace("The ledger has it as " + stored.Outcome.Status + ". " + stored.Outcome.Detail)
		lost.Outcome = why.Ending()
		lost.Outcome.Effects = slices.DeleteFunc(stored.Outcome.Effects, func(effect *pb.Effect) bool {
			return !tool.ChangesRecords(effect)
		})
	}
	return lost, nil
}
