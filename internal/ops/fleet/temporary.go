package fleet

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// occasionLog takes the logs of the services that a command starts for itself.
const occasionLog = "data/commands.log"

// Ensure makes sure that the bus and the named services are there for a command, until it calls release.
// It uses those that are running, or starts them for the occasion.
//
// It starts nothing on a bus that runs elsewhere: the ledger and the log may be on another machine,
// and an executor with an empty ledger would not know what has been done.
func Ensure(ctx context.Context, c *settings.Settings, key string, services ...string) (release func(), err error) {
	if c.Bus.URL != "" {
		return func() {}, attach(ctx, c, key, services, 2*time.Second)
	}
	// Commands share this lock while they use the services, and a command that started them takes it to stop them.
	users, err := lockFile(c, "commands.lock")
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(50 * time.Millisecond) {
		if release, err := host(ctx, c, services, users); !errors.Is(err, ErrRunning) {
			return release, err
		}
		if _, err := users.TryRLockContext(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
		release = func() { _ = users.Unlock() }
		if err = attach(ctx, c, key, services, 500*time.Millisecond); err == nil {
			return release, nil
		}
		release()
		if _, absent := errors.AsType[notRunning](err); !absent && !errors.Is(err, bus.ErrNotRunning) || time.Now().After(deadline) {
			return nil, err
		}
	}
}

func host(ctx context.Context, c *settings.Settings, services []string, users *flock.Flock) (release func(), err error) {
	logs, err := os.OpenFile(c.Path(occasionLog), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	earlier, _ := logs.Seek(0, io.SeekEnd)
	private := *c
	private.Bus.Listen, private.Console.Listen = settings.AnyPort, settings.AnyPort // nobody outside the folder should find them
	private.Channels.Listen = settings.ChannelsOff
	f, err := Start(ctx, &private, services, logs)
	if err != nil {
		return nil, errors.Join(err, lastWords(io.NewSectionReader(logs, earlier, limit.FileBytes)), logs.Close())
	}
	if err := f.migrateSkills(ctx); err != nil {
		f.log.Warn("migrating the learned skills", "error", err) // a command that reads them will say so too
	}
	return func() {
		_, _ = users.TryLockContext(ctx, 20*time.Millisecond) // an interrupt stops the services at once
		f.Stop()
		if earlier > limit.FileBytes {
			_ = os.Rename(logs.Name(), logs.Name()+".old") // or it stays long
		}
		_, _ = users.Unlock(), logs.Close()
	}, nil
}

// migrateSkills adds the planner if the learned skills are of the first format, since nobody else can read them until it has run.
func (f *Fleet) migrateSkills(ctx context.Context) error {
	skills, err := records.Open(ctx, f.ops, bus.Skills)
	if err != nil {
		return err
	}
	if needed, err := skills.HasFirstFormat(ctx); !needed {
		return err
	}
	f.services = slices.Compact(slices.Sorted(slices.Values(append([]string{seal.Audit, seal.Planner}, f.services...))))
	return f.startAll(ctx)
}

// lastWords returns the errors with which services exited: the lines of their log that aren't JSON.
func lastWords(log io.Reader) error {
	text, _ := io.ReadAll(log) // a part is better than nothing
	var words []error
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(text)))) {
		if !strings.HasPrefix(line, "{") {
			words = append(words, errors.New(strings.TrimSpace(line)))
		}
	}
	return errors.Join(words...)
}

type notRunning []string

func (n notRunning) Error() string {
	return "no instance of " + strings.Join(n, ", ") + " is ready; start the services with `interlock up` or `interlock serve`"
}

func attach(ctx context.Context, c *settings.Settings, key string, services []string, patience time.Duration) error {
	conn, err := bus.ConnectCore(c.BusOptions(), key)
	if err != nil {
		return err
	}
	defer conn.Close()
	if c.Bus.URL == "" && bus.MayLogIn(c.BusOptions(), seal.Ops) { // the process that holds the bus may not have got this far
		if err := bus.Declare(ctx, c.BusOptions()); err != nil {
			return err
		}
	}
	absent, err := missing(ctx, conn, services, patience)
	if err == nil && len(absent) > 0 {
		err = notRunning(absent)
	}
	return err
}
