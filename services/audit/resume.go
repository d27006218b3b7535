package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/hosting"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// resume clears a halt on an operator's order, and signs the resume with the audit key. Every process checks the last resume
// when it starts, so one under the operator's own key would bring the halt back on the day that they lose the role.
func resume(ctx context.Context, h *hosting.Host, verified seal.Verified[*pb.ResumeOrder]) error {
	order, user := verified.Message(), verified.Signer()
	if !h.Config.MayHalt(user) {
		return fmt.Errorf("%s is not an operator", user)
	}
	halts, err := halt.InForce(ctx, h.Client)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(halts, func(s halt.State) bool { return s.Is(order.HaltSequence, order.HaltStoredAt.AsTime()) })
	if i < 0 {
		return errors.New("that halt has been cleared, or another has followed it; look again")
	}
	tenant, _ := halts[i].Scope.Names()
	if !h.Config.MayResume(user, tenant) {
		return fmt.Errorf("%s is not an operator of every tenant that the halt stops", user)
	}
	return halt.Clear(ctx, h.Client, halts[i], user)
}
