package sandbox

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// dryRun simulates a request that is no ticket. Its answer is no Plan, so no executor can take it.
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
	result, err := plansim.DryRun(ctx, &t.Rulebook, request, s.harmless)
	if err != nil {
		return nil, fmt.Errorf("a back end failed, or the system is halted (%T)", err) // its words may hold an address or a credential
	}
	return &pb.DryResult{Outcome: result.Outcome, Simulation: result.Simulation}, nil
}
