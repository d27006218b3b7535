package executor

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

var errShadow = outcome.Stopf(outcome.ConfigChanged, "the tenant or the skill is now in shadow mode")

// freezeOrPark makes every check that comes before a job's first write, and returns the job frozen or parked.
// An *outcome.Stop means that the job must not run.
func (e *executor) freezeOrPark(ctx context.Context, tenant *compiled.Tenant, job *pb.Job) (*pb.Job, error) {
	approved, err := e.checkApproval(ctx, job)
	if err != nil {
		return nil, err
	}
	if job.Approval != nil && !approved {
		return job, nil // still parked
	}
	// An approved plan depends only on its own skill and on the policy, which the simulation checks.
	if !approved && job.Permit.Header.ConfigDigest != tenant.Digest {
		return nil, stage.Later(outcome.ConfigChanged)
	}
	if !tenant.Executes(job.Permit.Header.Skill) {
		return nil, errShadow
	}
	simulated, err := e.simulateAgain(ctx, tenant, job)
	if err != nil {
		return nil, err
	}

	authorization := ledger.Authorization{Decision: job.Decision}
	// A plan of built-in tools needs no claim: it acts only through its outcome, and ingest takes one outcome for a ticket.
	if firstWrite := slices.IndexFunc(simulated.Simulation.Effects, tool.ChangesRecords); firstWrite >= 0 {
		answer, err := e.claimTicket(ctx, job, toWrite)
		if err != nil {
			return nil, err
		}
		if needsReview(tenant, job, answer.FollowUps) {
			if approved {
				return job, nil // ingest is about to send the message as a remark, which voids the approval
			}
			simulated.Rulings[firstWrite].Raise(tool.High, "the customer wrote again before the plan could run")
		}
		if confirmed := job.Permit.State.GetConfirmed(); confirmed != "" && !approved {
			if confirmed != answer.Consent.GetConfirmation() { // only ingest can say that the customer said yes
				return nil, &outcome.Stop{Reason: outcome.Unconfirmed}
			}
			authorization.Consent = answer.Consent
		}
	}

	frozen, err := e.ledger.Freeze(ctx, keyOf(job), simulated, authorization)
	if errors.Is(err, ledger.ErrNeedsApproval) {
		return e.park(ctx, tenant, job, simulated)
	}
	return frozen, err
}

// simulateAgain runs the plan on today's records. It stops the job unless the effects are those that the sandbox predicted
// and, if the job was parked, those that the supervisor saw.
func (e *executor) simulateAgain(ctx context.Context, tenant *compiled.Tenant, job *pb.Job) (plansim.Result, error) {
	simulated, err := plansim.Run(ctx, &tenant.Rulebook, job.Permit, e.readOnly)
	if stop, stopped := outcome.AsStop(err); stopped && stop.Reason != outcome.ConfigChanged && stop.Reason != outcome.ToolHalted {
		return plansim.Result{}, outcome.Stopf(outcome.RecordsChanged, "%v", stop) // the same plan passed in the sandbox
	}
	if err != nil {
		return plansim.Result{}, err
	}

	now := simulated.Simulation
	asPredicted := now.Customer == job.Simulation.GetCustomer() && sameCalls(now.Effects, job.Simulation.GetEffects())
	asApproved := job.Approval == nil || sameCalls(now.Effects, job.Approval.Effects)
	if !asPredicted || !asApproved {
		return plansim.Result{}, outcome.Stopf(outcome.RecordsChanged, "the skill would now do something else")
	}
	return simulated, nil
}

func sameCalls(a, b []*pb.Effect) bool { return slices.EqualFunc(a, b, sameCall) }

func sameCall(a, b *pb.Effect) bool {
	return a.Step == b.Step && a.Tool == b.Tool && proto.Equal(a.Args, b.Args)
}
