package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// How long a command waits for running services to answer.
const (
	externalBusTimeout = 2 * time.Second
	embeddedBusTimeout = 500 * time.Millisecond
)

// Ensure makes the bus and the named services available to a command, until the command calls done.
// It uses those that are running, or else starts a temporary fleet. The key names the login with which it looks for them.
//
// It starts nothing on an external bus: the ledger and the audit log may be on another machine,
// and an executor with an empty ledger would not know what has been done.
func Ensure(ctx context.Context, config *settings.Settings, key string, services ...string) (done func(), err error) {
	if config.Bus.URL != "" {
		if err := checkRunning(ctx, config, key, services, externalBusTimeout); err != nil {
			return nil, err
		}
		return func() {}, nil
	}
	// Commands hold this lock in shared mode while they use another process's fleet. The command that started a temporary
	// fleet takes it exclusively before it stops that fleet, and so waits for them.
	inUse, err := newLock(config, "commands.lock")
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(startTimeout)
	for {
		done, err = startTemporary(ctx, config, services, inUse)
		if !errors.Is(err, ErrRunning) {
			return done, err
		}
		done, err = useRunning(ctx, config, key, services, inUse)
		if !notReady(err) || time.Now().After(deadline) {
			return done, err
		}
		// The other process's fleet is starting, stopping, or a temporary one without these services.
		time.Sleep(50 * time.Millisecond)
	}
}

// lockRetryDelay is how often a command tries again for a lock that another holds.
const lockRetryDelay = 20 * time.Millisecond

// useRunning keeps another process's temporary fleet from stopping until done is called, provided that it has the services.
func useRunning(ctx context.Context, config *settings.Settings, key string, services []string, inUse *flock.Flock) (done func(), _ error) {
	if _, err := inUse.TryRLockContext(ctx, lockRetryDelay); err != nil {
		return nil, fmt.Errorf("waiting for another command to stop its services: %w", err)
	}
	unlock := func() { _ = inUse.Unlock() } // the lock is also released when the process exits
	if err := checkRunning(ctx, config, key, services, embeddedBusTimeout); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// checkRunning fails unless the bus is up and each of the services has a ready instance.
func checkRunning(ctx context.Context, config *settings.Settings, key string, services []string, timeout time.Duration) error {
	conn, err := bus.ConnectCore(config.BusOptions(), key)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The process that runs the embedded bus may not have declared the streams yet.
	if config.Bus.URL == "" && bus.MayLogIn(config.BusOptions(), seal.Ops) {
		if err := bus.Declare(ctx, config.BusOptions()); err != nil {
			return err
		}
	}
	missing, err := missingServices(ctx, conn, services, timeout)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		return missingServicesError(missing)
	}
	return nil
}

// A missingServicesError names the services that have no ready instance.
type missingServicesError []string

func (e missingServicesError) Error() string {
	return "no instance of " + strings.Join(e, ", ") + " is ready; start the services with `interlock up` or `interlock serve`"
}

// notReady reports whether an error says only that the bus or a service is not running.
func notReady(err error) bool {
	_, servicesMissing := errors.AsType[missingServicesError](err)
	return servicesMissing || errors.Is(err, bus.ErrNotRunning)
}
