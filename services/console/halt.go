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

// halts returns those that touch the tenant, the broadest first.
func (v *visit) halts() (own []haltInForce, err error) {
	all, err := halt.InForce(v.ctx, v.party)
	for _, s := range all {
		if tenant, tool := s.Scope.Names(); tenant == "" || tenant == v.tenant.Name {
			own = append(own, haltInForce{s, timestamppb.New(s.StoredAt), tool, v.config.MayResume(v.user, tenant)})
		}
	}
	return own, err
}

func (v *visit) halt() error {
	reason := halt.By(v.user, v.field("comment"))
	// Closing the tab must not take the halt back.
	if _, err := v.host.Publish(context.WithoutCancel(v.ctx), bus.Halt, []byte(reason)); err != nil {
		return fmt.Errorf("the bus has not confirmed the halt: %w", err)
	}
	return v.conclude("", notice{Text: fmt.Sprintf("Halted. No service starts a tool call after %s at the latest; calls already sent finish.", limit.HaltSilence)})
}

// resume clears the halt that the operator was shown, and no later one.
func (v *visit) resume() error {
	halts, err := v.halts()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(halts, func(h haltInForce) bool { return strconv.FormatUint(h.Sequence, 10) == v.field("halt") })
	if i < 0 {
		return errors.New("that halt has been cleared, or another has followed it; look again")
	}
	if err := halt.OrderResume(v.ctx, v.party, halts[i].State); err != nil {
		return err
	}
	return v.conclude("", notice{Text: "Resumed. Tickets go on unless another halt holds them."})
}
