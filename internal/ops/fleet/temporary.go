package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// temporaryLog takes the logs of temporary fleets, which would otherwise mix with a command's output.
const temporaryLog = "data/commands.log"

// startTemporary starts a fleet for one command. It returns ErrRunning if another process runs the folder.
// The returned function waits until no other command holds inUse, and then stops the fleet.
func startTemporary(ctx context.Context, config *settings.Settings, services []string, inUse *flock.Flock) (stop func(), _ error) {
	logs, err := os.OpenFile(config.Path(temporaryLog), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the services' log: %w", err)
	}
	sizeBefore, _ := logs.Seek(0, io.SeekEnd) // if this fails, a failed start quotes older errors too

	f, err := Start(ctx, withPrivatePorts(config), services, logs)
	if err != nil {
		newLines := io.NewSectionReader(logs, sizeBefore, limit.FileBytes)
		return nil, errors.Join(err, exitErrors(newLines), logs.Close())
	}
	if err := f.migrateSkills(ctx); err != nil {
		f.log.Warn("migrating the learned skills", "error", err) // a command that reads the skills reports this itself
	}
	return func() {
		_, _ = inUse.TryLockContext(ctx, lockRetryDelay) // after an interrupt, stop without waiting for other commands
		f.Stop()
		if sizeBefore > limit.FileBytes {
			_ = os.Rename(logs.Name(), logs.Name()+".old") // if this fails, the next command tries again
		}
		_ = inUse.Unlock()
		_ = logs.Close()
	}, nil
}

// withPrivatePorts returns a copy of the settings with random ports and no channels, so that ticket systems
// and browsers don't connect to a fleet that is about to stop.
func withPrivatePorts(config *settings.Settings) *settings.Settings {
	private := *config
	private.Bus.Listen = settings.AnyPort
	private.Console.Listen = settings.AnyPort
	private.Channels.Listen = settings.ChannelsOff
	return &private
}

// migrateSkills adds the planner to the fleet if learned skills are stored in the first release's format.
// Nothing else can read them until the planner has migrated them.
func (f *Fleet) migrateSkills(ctx context.Context) error {
	skills, err := records.Open(ctx, f.ops, bus.Skills)
	if err != nil {
		return err
	}
	if needed, err := skills.HasFirstFormat(ctx); !needed {
		return err
	}
	services := append([]string{seal.Audit, seal.Planner}, f.services...)
	slices.Sort(services)
	f.services = slices.Compact(services)
	return f.startAll(ctx)
}

// exitErrors returns the distinct errors with which services exited. Those are the lines of their log that aren't JSON.
func exitErrors(log io.Reader) error {
	text, _ := io.ReadAll(log) // report whatever could be read
	lines := slices.Sorted(strings.Lines(string(text)))
	var errs []error
	for _, line := range slices.Compact(lines) {
		if !strings.HasPrefix(line, "{") {
			errs = append(errs, errors.New(strings.TrimSpace(line)))
		}
	}
	return errors.Join(errs...)
}
