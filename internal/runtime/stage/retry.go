package stage

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// Later is an error that returns a message to its queue for a while, so that another instance may get it.
// Its value is the reason that the ticket ends with if that happens too often.
type Later outcome.Reason

func (l Later) Error() string { return "put off: " + string(l) }

// ErrWait makes the runner try again, without limit, until another process has done its part.
// It counts neither as a failure nor as a delivery.
var ErrWait = errors.New("waiting for another process")

// A busyError comes from a back end that has said when to try again.
type busyError interface {
	error
	RetryAfter() time.Duration
}

// A result is how one delivery ended, as metrics name it.
type result string

const (
	handled   result = "handled"
	givenUp   result = "given_up"
	postponed result = "postponed"
	failed    result = "failed"
)

// runTask does a task, or gives up on it, and says what should become of its message.
func (r *runner) runTask(task Task, deliveries uint64) result {
	canGiveUp := task.GiveUp != nil
	why := outcome.Stopf(outcome.KeptFailing, "at the %s stage", r.Queue)
	if canGiveUp && deliveries > limit.MessageDeliveries { // a message that keeps coming back may be what kills the process
		return r.giveUp(task, why)
	}
	err := r.retry(task.Do)
	later, putOff := errors.AsType[Later](err)
	switch {
	case err == nil:
		return handled
	case r.running.Err() != nil:
		return postponed
	case putOff && (!canGiveUp || deliveries < limit.MessageDeliveries):
		return postponed
	case !canGiveUp:
		return failed
	case putOff:
		why.Reason = outcome.Reason(later)
	default:
		why.Cause += fmt.Sprintf(": %.300s", strings.ToValidUTF8(err.Error(), ""))
	}
	return r.giveUp(task, why)
}

func (r *runner) giveUp(task Task, why *outcome.Stop) result {
	if err := r.retry(func(ctx context.Context) error { return task.GiveUp(ctx, why) }); err != nil {
		return failed
	}
	return givenUp
}

// retry calls do until it succeeds, returns Later, or has failed limit.Failures times, with a pause that doubles.
// What goes wrong during a halt is not counted, so that a halt doesn't send tickets to a person.
func (r *runner) retry(do func(context.Context) error) error {
	failures := 0
	for {
		if err := r.halt.Wait(r.running, r.Tenant); err != nil {
			return err
		}
		err := r.try(do)
		_, putOff := errors.AsType[Later](err)
		switch {
		case err == nil || putOff:
			return err
		case errors.Is(err, halt.ErrHalted) || r.halt.Stops(r.Tenant):
			continue
		case errors.Is(err, ErrWait):
			r.pause(limit.FirstBackoff)
			continue
		}
		failures++
		r.log.Warn("a handler failed", "failures", failures, "error", err)
		pause := limit.FirstBackoff << (failures - 1)
		if busy, ok := errors.AsType[busyError](err); ok {
			pause = max(pause, busy.RetryAfter())
		}
		if failures == limit.Failures || pause > limit.LongestRetryAfter {
			return err
		}
		r.pause(pause)
	}
}

// try calls do once, and turns a panic into an error.
func (r *runner) try(do func(context.Context) error) (err error) {
	defer func(start time.Time) {
		telemetry.HandlingSeconds.WithLabelValues(r.Queue).Observe(time.Since(start).Seconds())
		if cause := recover(); cause != nil {
			err = bus.PanicError(cause)
		}
	}(time.Now())
	return do(r.working)
}
