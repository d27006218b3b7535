package backend

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
)

// NotApplied is the error of an attempt that surely changed nothing. It says nothing of earlier attempts.
// It wraps an *outcome.Stop if another attempt would fail in the same way.
type NotApplied struct{ Err error }

func (n *NotApplied) Error() string { return n.Err.Error() }
func (n *NotApplied) Unwrap() error { return n.Err }

// A busyError is an HTTP status that is worth another try, perhaps after a wait that the server named.
type busyError struct {
	status     int
	retryAfter time.Duration
}

func (b busyError) Error() string             { return "status " + strconv.Itoa(b.status) }
func (b busyError) RetryAfter() time.Duration { return b.retryAfter }

// interrupted describes a failed call by its local cause alone. Errors are logged, and the HTTP and MCP libraries'
// errors quote the server, which may repeat a secret or a customer's values.
func interrupted(ctx context.Context, err error) error {
	cause := errors.New("there was no valid answer")
	if ctx.Err() != nil {
		cause = ctx.Err()
	} else if networkErr, ok := errors.AsType[*net.OpError](err); ok {
		cause = networkErr
	} else if programErr, ok := errors.AsType[*exec.Error](err); ok {
		cause = programErr
	}
	return fmt.Errorf("the call broke off: %w", cause)
}

func oversized(call tool.Call) error {
	return call.Failf("the response is over %d KiB", limit.ResponseBytes>>10)
}
