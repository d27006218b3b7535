// Package service surrounds a service's own work with what every service needs: a connection to the bus, keys,
// the state of the halt, health and metrics endpoints, and an answer to `interlock status`.
package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/telemetry"
)

// Options says which service a process is an instance of.
type Options struct {
	Name string
	// Address is where /healthz, /readyz and /metrics are served.
	Address string
	// Workers is how many messages the instance handles at once, for each tenant and queue.
	Workers int
	Bus     bus.Options
	// OTLPEndpoint is the base URL of a collector for traces. By default OTEL_EXPORTER_OTLP_ENDPOINT decides.
	OTLPEndpoint string
	// ConfigDigests has an entry for each tenant that the instance serves: the digest of its configuration.
	ConfigDigests map[string]string
}

// An Instance is one running process of a service.
type Instance struct {
	*bus.Client
	Halt *halt.Watch
	// Workers and ConfigDigests are those of the Options.
	Workers       int
	ConfigDigests map[string]string

	name, id string
	// http is the address of the health and metrics endpoints.
	http  string
	ready atomic.Bool
}

// Run makes this process an instance of a service.
// The work function calls Instance.Ready once it takes messages, and returns when ctx ends.
func Run(ctx context.Context, o Options, work func(context.Context, *Instance) error) error {
	in := &Instance{
		Halt: halt.NewWatch(), Workers: o.Workers, ConfigDigests: o.ConfigDigests,
		name: o.Name, id: strings.ToLower(rand.Text()[:8]),
	}
	slog.SetDefault(slog.With("service", o.Name, "instance", in.id))
	flush, err := telemetry.StartTracing(ctx, o.Name, o.OTLPEndpoint)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit.Grace)
		defer cancel()
		_ = flush(ctx) // OpenTelemetry's error handler has logged any failure
	}()

	in.Client, err = bus.Join(o.Bus, o.Name)
	if err != nil {
		return err
	}
	defer in.Close()
	if !in.NATS.AuthRequired() {
		slog.Warn("the bus has no accounts, so any client can halt or act as any tenant; see `interlock bus config`")
	}
	context.AfterFunc(ctx, func() { in.ready.Store(false) }) // the instance still finishes the messages that it has

	server, err := in.serveHealth(o.Address)
	if err != nil {
		return err
	}
	defer server.Close()

	// The watch outlives ctx, so that calls which finish during the grace period are still guarded.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching()
	confirmHalt := func() { in.report(bus.Confirmations + in.name + "." + in.id) }
	if err := in.Halt.Start(watching, in.Client, confirmHalt); err != nil {
		return err
	}
	if _, err := in.NATS.Subscribe(bus.Census, bus.Recovering(in.answerCensus)); err != nil {
		return fmt.Errorf("subscribing to %s: %w", bus.Census, err)
	}

	err = work(ctx, in)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) { // being told to stop is no failure
		return nil
	}
	return err
}

// Ready says that the instance is taking messages.
func (in *Instance) Ready() {
	in.ready.Store(true)
	slog.Info("ready", "http", in.http, "pid", os.Getpid(), "halted", in.Halt.Halted())
}
