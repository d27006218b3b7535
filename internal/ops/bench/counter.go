package bench

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// A counter counts finished messages and keeps the first error. Any goroutine may add to it, but only one may wait.
type counter struct {
	count      atomic.Int64
	firstError atomic.Pointer[error]
	changed    chan struct{}
}

func newCounter() *counter { return &counter{changed: make(chan struct{}, 1)} }

// add counts one message, which failed if err is not nil.
func (c *counter) add(err error) {
	if err != nil {
		c.firstError.CompareAndSwap(nil, &err)
	}
	c.count.Add(1)
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// await returns once the count has reached the target, a message has failed, or progress has stopped.
func (c *counter) await(ctx context.Context, target int) error {
	for c.count.Load() < int64(target) && c.firstError.Load() == nil {
		select {
		case <-c.changed:
		case <-time.After(stallTimeout):
			return fmt.Errorf("nothing has arrived for %s", stallTimeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := c.firstError.Load(); err != nil {
		return *err
	}
	return nil
}
