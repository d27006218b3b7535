package stage

import (
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
)

// KeepAlive tells the bus that a message is still being worked on, until stop is called, so that it is not redelivered.
func KeepAlive(msg jetstream.Msg) (stop func()) {
	done := make(chan struct{})
	heartbeat := time.AfterFunc(limit.Heartbeat, func() {
		for tick := time.Tick(limit.Heartbeat); ; {
			_ = msg.InProgress() // at worst another instance gets the message too, which is safe
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	return func() {
		heartbeat.Stop()
		close(done)
	}
}
