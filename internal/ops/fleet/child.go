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
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const (
	firstRestart = 100 * time.Millisecond
	lastRestart  = 5 * time.Second
)

type child struct {
	service string
	config  *settings.Settings
	output  io.Writer
	log     *slog.Logger
}

// keepRunning reports each exit and starts the service again, more slowly if it keeps dying young.
func (c child) keepRunning(ctx context.Context, exited func(error)) {
	for pause := firstRestart; ; pause = min(2*pause, lastRestart) {
		started := time.Now()
		err := c.run(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > time.Second {
			pause = firstRestart
		}
		exited(fmt.Errorf("%s stopped: %w", c.service, cmp.Or(err, io.EOF)))
		c.log.Warn("restarting a service", "service", c.service, "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// run holds the child's standard input open. The child stops when that closes, so it can't outlive a killed parent.
func (c child) run(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, "serve", c.service, "-C", c.config.Dir, "--supervised")
	// The parent may have been given other addresses than the folder's.
	cmd.Args = append(cmd.Args, "--console", c.config.Console.Listen, "--channels", c.config.Channels.Listen)
	if first := c.config.MetricsPort; first != 0 {
		cmd.Args = append(cmd.Args, "--http", fmt.Sprintf("127.0.0.1:%d", first+slices.Index(seal.Services, c.service)))
	}
	cmd.Stdout, cmd.Stderr = c.output, c.output
	leash, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel, cmd.WaitDelay = leash.Close, limit.LongestToolTimeout+4*limit.Grace // a write in flight gets to finish
	return cmd.Run()
}
