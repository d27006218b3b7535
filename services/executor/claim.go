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

// claim reads and gates again, and returns the job frozen or parked. An *outcome.Stop means that it must not run.
func (e *executor) claim(ctx context.Context, t *compiled.Tenant, job *pb.Job) (*pb.Job, error) {
	if job.Approval != nil {
		var err error
		if job, err = e.checkDecision(ctx, job); err != nil || job.Decision == nil {
			return job, err
		}
	}
	approved := job.Approval != nil
	// A plan that is parked or frozen depends only on its own skill and on the policy.
	if !approved && job.Permit.Header.ConfigDigest != t.Digest {
		return nil, stage.Later(outcome.ConfigChanged)
	}
	if !t.Executes(job.Permit.Header.Skill) {
		return nil, errShadow
	}

	r, err := plansim.Run(ctx, &t.Rulebook, job.Permit, e.harmless)
	if stop, ok := outcome.AsStop(err); ok && stop.Reason != outcome.ConfigChanged && stop.Reason != outcome.ToolHalted {
		return nil, outcome.Stopf(outcome.RecordsChanged, "%v", stop)
	} else if err != nil {
		return nil, err
	}
	if r.Simulation.Customer != job.Simulation.GetCustomer() || !sameCalls(r.Simulation.Effects, job.Simulation.GetEffects()) ||
		approved && !sameCalls(r.Simulation.Effects, job.Approval.Effects) {
		return nil, outcome.Stopf(outcome.RecordsChanged, "the skill would now do something else")
	}

	warrant := ledger.Warrant{Decision: job.Decision}
	// A plan of built-in tools acts only through its outcome, and ingest takes just one of those.
	if first := slices.IndexFunc(r.Simulation.Effects, tool.ChangesRecords); first >= 0 {
		answer, err := e.ownTicket(ctx, job, false)
		if err != nil {
			return nil, err
		}
		look := needsLook(t, job, answer.FollowUps)
		if approved && look {
			return job, nil // the message is on its way here, and will void the approval
		}
		if look {
			r.Rulings[first].Raise(tool.High, "the customer wrote again before the plan could run")
		}
		if yes := job.Permit.State.GetConfirmed(); yes != "" && !approved {
			if yes != answer.Consent.GetConfirmation() {
				return nil, &outcome.Stop{Reason: outcome.Unconfirmed}
			}
			warrant.Consent = answer.Consent
		}
	}
	claimed, err := e.ledger.Claim(ctx, keyOf(job), r, warrant)
	if errors.Is(err, ledger.ErrNeedsApproval) {
		return e.park(ctx, t, job, r)
	}
	return claimed, err
}

func sameCalls(a, b []*pb.Effect) bool { return slices.EqualFunc(a, b, sameCall) }

func sameCall(a, b *pb.Effect) bool {
	return a.Step == b.Step && a.Tool == b.Tool && proto.Equal(a.Args, b.Args)
}
