package sandbox

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// dryRun simulates a request that a supervisor is trying out. The answer is not a Plan, so no executor can take it.
func (s sandbox) dryRun(ctx context.Context, verified seal.Verified[*pb.DryRequest]) (*pb.DryResult, error) {
	request := verified.Message().GetRequest()
	h := request.GetHeader()
	t := s.host.Config.Tenants[h.GetTenant()]
	if t == nil {
		return nil, fmt.Errorf("the sandbox has no tenant %q", h.GetTenant())
	}
	t, err := s.host.Learned.WithActive(ctx, t, h.Intent)
	if err != nil {
		return nil, err
	}
	result, err := plansim.DryRun(ctx, &t.Rulebook, request, s.readOnly)
	if err != nil {
		return nil, withoutDetails(err)
	}
	return &pb.DryResult{Outcome: result.Outcome, Simulation: result.Simulation}, nil
}

// withoutDetails drops the text of a back end's error, which may hold an address, a credential or a customer's values.
func withoutDetails(err error) error {
	return fmt.Errorf("a back end failed, or the system is halted (%T)", err)
}
