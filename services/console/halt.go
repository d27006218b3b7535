package console

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/halt"
	"github.com/interlock/interlock/internal/limit"
)

func (v *visit) halt() error {
	reason := strings.TrimSuffix(fmt.Sprintf("by %s: %s", v.user, strings.TrimSpace(v.field("comment"))), ": ")
	// Closing the tab must not take the halt back.
	if _, err := v.host.Publish(context.WithoutCancel(v.ctx), bus.Halt, []byte(reason)); err != nil {
		return fmt.Errorf("the bus has not confirmed the halt: %w", err)
	}
	return v.conclude("", notice{Text: fmt.Sprintf("Halted. No service starts a tool call after %s at the latest; calls already sent finish.", limit.HaltSilence)})
}

// resume clears the halt that the operator was shown, and no later one.
func (v *visit) resume() error {
	state, err := halt.Read(v.ctx, v.party, v.tenant.Name)
	if err != nil {
		return err
	}
	if state.Sequence, err = strconv.ParseUint(v.field("halt"), 10, 64); err != nil {
		return badRequest("The form doesn't say which halt to clear.")
	}
	if err := halt.OrderResume(v.ctx, v.party, state); err != nil {
		return err
	}
	return v.conclude("", notice{Text: "Resumed. The tickets that waited are on their way."})
}
