package bus

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/nats-io/nats.go"
)

// PanicError describes a recovered panic by its type and stack. It leaves out the panic's value, which may quote a ticket.
func PanicError(cause any) error { return fmt.Errorf("panic of type %T: %s", cause, debug.Stack()) }

// Recovering logs a panic in a subscription's handler, so that one bad request doesn't end the process.
func Recovering(handler nats.MsgHandler) nats.MsgHandler {
	return func(msg *nats.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("a request's handler panicked", "subject", msg.Subject, "error", PanicError(cause))
			}
		}()
		handler(msg)
	}
}
