package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// drainTimeout bounds how long a reload waits for the tickets that began under the old configuration.
const drainTimeout = 30 * time.Second

// Serve reloads the folder for each signal and for each RequestReload, until ctx ends.
func (f *Fleet) Serve(ctx context.Context, signals <-chan os.Signal) error {
	requests := make(chan *nats.Msg, 8)
	if _, err := f.ops.NATS.ChanSubscribe(bus.Reload, requests); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-signals:
			_ = f.reload(ctx) // it is logged
		case msg := <-requests:
			if !bus.RepliesToInbox(msg) { // only ops can send one that does
				continue
			}
			var failure []byte
			if err := f.reload(ctx); err != nil {
				failure = []byte(err.Error())
			}
			_ = msg.Respond(failure) // the log has it too
		}
	}
}

// RequestReload returns once a running `up` has reloaded its folder.
func RequestReload(ctx context.Context, c *settings.Settings) error {
	conn, err := bus.ConnectCore(c.BusOptions(), seal.Ops)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, drainTimeout+2*startTimeout)
	defer cancel()
	answer, err := conn.NATS.RequestWithContext(ctx, bus.Reload, nil)
	if errors.Is(err, nats.ErrNoResponders) {
		return errors.New("only `interlock up` reloads, and none is running; restart each `interlock serve`")
	} else if err == nil && len(answer.Data) > 0 {
		err = errors.New(string(answer.Data))
	}
	return err
}

// reload restarts the services on the folder as it is now. The bus stays up, and goes on taking tickets.
func (f *Fleet) reload(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			f.log.Error("reloading", "error", err)
		} else {
			f.log.Info("reloaded")
		}
	}()
	folder, err := compiler.Load(f.config.Dir)
	if err != nil {
		return fmt.Errorf("%w\nThe services go on as they were", err) //nolint:staticcheck // it follows a list
	}
	c := folder.Settings
	if c.Bus.URL != f.config.Bus.URL || c.Bus.Sync != f.config.Bus.Sync {
		return errors.New("a change of bus.url or bus.sync needs a restart; the services go on as they were")
	}
	c.Bus.Listen, c.Console.Listen = f.config.Bus.Listen, f.config.Console.Listen
	c.MetricsPort = f.config.MetricsPort

	// The extractor binds a ticket to a configuration, so those that have passed it must finish first.
	f.stopServices(seal.Extractor)
	if halts, _ := halt.InForce(ctx, f.ops); len(halts) == 0 || halts[0].Scope != halt.Everything {
		draining, cancel := context.WithTimeout(ctx, drainTimeout)
		defer cancel()
		_ = f.ops.Await(draining, bus.Risk, bus.Sandbox, bus.Execute) // any that are left go to a person
	}
	f.stopAll()
	if f.config = c; f.bus != nil {
		err = f.bus.Reload(c)
	}
	return errors.Join(err, f.startAll(ctx))
}
