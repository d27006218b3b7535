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

// RequestReload asks a running `interlock up` to reload its folder, and returns once it has.
func RequestReload(ctx context.Context, config *settings.Settings) error {
	conn, err := bus.ConnectCore(config.BusOptions(), seal.Ops)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, drainTimeout+2*startTimeout)
	defer cancel()
	answer, err := conn.NATS.RequestWithContext(ctx, bus.Reload, nil)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return errors.New("only `interlock up` reloads, and none is running; restart each `interlock serve`")
	case err != nil:
		return fmt.Errorf("waiting for the reload: %w", err)
	case len(answer.Data) > 0:
		return errors.New(string(answer.Data))
	default:
		return nil
	}
}

// Serve reloads the folder for each signal and for each RequestReload, one at a time, until ctx ends.
func (f *Fleet) Serve(ctx context.Context, signals <-chan os.Signal) error {
	requests := make(chan *nats.Msg, 8)
	if _, err := f.ops.NATS.ChanSubscribe(bus.Reload, requests); err != nil {
		return fmt.Errorf("subscribing to reload requests: %w", err)
	}
	handleRequest := f.reloadHandler(ctx)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-signals:
			_ = f.reloadAndLog(ctx) // a signal has no sender to answer
		case request := <-requests:
			handleRequest(request)
		}
	}
}

// reloadHandler answers a RequestReload with the text of the reload's error, or with nothing if it succeeded.
func (f *Fleet) reloadHandler(ctx context.Context) nats.MsgHandler {
	return func(request *nats.Msg) {
		// Another login can make the server send a reply to this subject. Only ops can send a request that has an inbox.
		if !bus.RepliesToInbox(request) {
			return
		}
		var failure []byte
		if err := f.reloadAndLog(ctx); err != nil {
			failure = []byte(err.Error())
		}
		_ = request.Respond(failure) // the result is in the log too
	}
}

func (f *Fleet) reloadAndLog(ctx context.Context) error {
	if err := f.reload(ctx); err != nil {
		f.log.Error("reloading", "error", err)
		return err
	}
	f.log.Info("reloaded")
	return nil
}

// reload restarts the services with the folder as it is now. The bus stays up, and goes on accepting tickets.
func (f *Fleet) reload(ctx context.Context) error {
	config, err := f.loadNewSettings()
	if err != nil {
		return err
	}
	f.drain(ctx)
	f.stopAll()
	f.config = config
	var busErr error
	if f.bus != nil {
		busErr = f.bus.Reload(config)
	}
	return errors.Join(busErr, f.startAll(ctx))
}

// loadNewSettings checks the whole folder, and returns its settings with the addresses that the fleet already uses.
//
// A panic here fails only the reload. One in a later step ends the process, because by then the services are stopped,
// and whatever supervises `interlock up` must notice that.
func (f *Fleet) loadNewSettings() (_ *settings.Settings, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading the folder: %w", bus.PanicError(cause))
		}
	}()
	folder, err := compiler.Load(f.config.Dir)
	if err != nil {
		return nil, fmt.Errorf("%w\nThe services go on as they were", err) //nolint:staticcheck // a sentence after a list of problems
	}
	config := folder.Settings
	if config.Bus.URL != f.config.Bus.URL || config.Bus.Sync != f.config.Bus.Sync {
		return nil, errors.New("a change of bus.url or bus.sync needs a restart; the services go on as they were")
	}
	config.Bus.Listen = f.config.Bus.Listen
	config.Console.Listen = f.config.Console.Listen
	config.MetricsPort = f.config.MetricsPort
	return config, nil
}

// drain stops the extractor, and lets the later stages finish their tickets. The extractor binds each ticket to the
// configuration that it runs with, so a ticket that has passed it can't continue under a new one.
func (f *Fleet) drain(ctx context.Context) {
	f.stopServices(seal.Extractor)
	halts, _ := halt.InForce(ctx, f.ops) // if the state is unknown, waiting costs only time
	if len(halts) > 0 && halts[0].Scope == halt.Everything {
		return // no queue moves during a halt
	}
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	_ = f.ops.Await(ctx, bus.Risk, bus.Sandbox, bus.Execute) // tickets that are left go to a person
}
