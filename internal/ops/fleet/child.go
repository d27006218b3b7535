package fleet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// The delay before a restart doubles from the minimum to the maximum, while a service keeps exiting right after its start.
const (
	minRestartDelay = 100 * time.Millisecond
	maxRestartDelay = 5 * time.Second
)

// A child runs one service as `interlock serve`, in a child process.
type child struct {
	service string
	config  *settings.Settings
	output  io.Writer
	log     *slog.Logger
}

// start keeps the service running in the background, and calls onExit each time that it exits by itself.
// The returned function stops the service and waits for it.
func (c child) start(onExit func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.keepRunning(ctx, onExit) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (c child) keepRunning(ctx context.Context, onExit func(error)) {
	for delay := minRestartDelay; ; delay = min(2*delay, maxRestartDelay) {
		started := time.Now()
		err := c.run(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > time.Second {
			delay = minRestartDelay
		}
		onExit(fmt.Errorf("%s stopped: %w", c.service, cmp.Or(err, io.EOF)))
		c.log.Warn("restarting a service", "service", c.service, "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
	}
}

// run runs the service once. It holds the child's standard input open, and the child stops when that closes.
// So a child can't outlive a parent that was killed.
func (c child) run(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("finding the interlock binary: %w", err)
	}
	cmd := exec.CommandContext(ctx, self, c.arguments()...)
	cmd.Stdout, cmd.Stderr = c.output, c.output
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return fmt.Errorf("opening a pipe to the service: %w", err)
	}
	cmd.Cancel = stdin.Close
	cmd.WaitDelay = limit.LongestToolTimeout + 4*limit.Grace // let a write in flight finish before the child is killed
	return cmd.Run()
}

func (c child) arguments() []string {
	args := []string{
		"serve", c.service, "-C", c.config.Dir, "--supervised",
		// Pass the addresses on, since the parent may use others than those in interlock.yaml.
		"--console", c.config.Console.Listen, "--channels", c.config.Channels.Listen,
	}
	if c.config.MetricsPort != 0 {
		port := c.config.MetricsPort + slices.Index(seal.Services, c.service)
		args = append(args, "--http", fmt.Sprintf("127.0.0.1:%d", port))
	}
	return args
}
