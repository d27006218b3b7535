package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
)

type haltInForce struct {
	halt.State
	Since     *timestamppb.Timestamp
	Tool      string
	MayResume bool
}

// halts returns the halts that affect the tenant, the broadest first.
func (u *userRequest) halts() (affecting []haltInForce, err error) {
	all, err := halt.InForce(u.ctx, u.client)
	for _, state := range all {
		tenant, tool := state.Scope.Names()
		if tenant != "" && tenant != u.tenant.Name {
			continue
		}
		affecting = append(affecting, haltInForce{
			State:     state,
			Since:     timestamppb.New(state.StoredAt),
			Tool:      tool,
			MayResume: u.config.MayResume(u.user, tenant),
		})
	}
	return affecting, err
}

func (u *userRequest) halt() error {
	reason := halt.By(u.user, u.field("comment"))
	// Closing the tab cancels the request, which must not cancel the halt.
	if _, err := u.host.Publish(context.WithoutCancel(u.ctx), bus.Halt, []byte(reason)); err != nil {
		return fmt.Errorf("the bus has not confirmed the halt: %w", err)
	}
	text := fmt.Sprintf("Halted. No service starts a tool call after %s at the latest; calls already sent finish.", limit.HaltStateExpiry)
	return u.finishAction("", flash{Text: text})
}

// resume clears the halt that the operator was shown, and no later one.
func (u *userRequest) resume() error {
	halts, err := u.halts()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(halts, func(h haltInForce) bool { return strconv.FormatUint(h.Sequence, 10) == u.field("halt") })
	if i < 0 {
		return errors.New("that halt has been cleared, or another has followed it; look again")
	}
	if err := halt.OrderResume(u.ctx, u.client, halts[i].State); err != nil {
		return err
	}
	return u.finishAction("", flash{Text: "Resumed. Tickets go on unless another halt holds them."})
}
