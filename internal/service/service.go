// Package service is what surrounds every service's own work: its connection and keys,
// the halt, its health and its answer to the census.
package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/halt"
	"github.com/interlock/interlock/internal/library"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/telemetry"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Host is one running instance of a service.
type Host struct {
	*bus.Party
	Config *config.Config
	Halt   *halt.Watch
	// Library holds the learned skills.
	Library *library.Library

	// Workers is how many messages the instance handles at once, for each tenant and queue.
	Workers int

	name, id, http string
	ready          atomic.Bool
}

// A Func is a service's own work. It calls Host.Ready once it takes messages, and returns when ctx ends.
type Func func(ctx context.Context, h *Host) error

// Run makes this process an instance of the named service, with its health on the given address.
func Run(ctx context.Context, c *config.Config, name, address string, workers int, work Func) error {
	h := &Host{Config: c, Workers: workers, Halt: halt.NewWatch(), name: name, id: strings.ToLower(rand.Text()[:8])}
	slog.SetDefault(slog.With("service", name, "instance", h.id))
	flush, err := telemetry.StartTracing(ctx, name, c.Telemetry.OTLPEndpoint)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit.Grace)
		defer cancel()
		_ = flush(ctx) // the error handler has logged it
	}()

	if h.Party, err = bus.Join(c, name); err != nil {
		return err
	}
	defer h.Close()
	if !h.NATS.AuthRequired() {
		slog.Warn("the bus has no accounts, so any client can halt or act as any tenant; see `interlock bus config`")
	}
	context.AfterFunc(ctx, func() { h.ready.Store(false) }) // it still finishes what it has in hand
	if h.Library, err = library.Open(ctx, c, h.Party); err != nil {
		return err
	}

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("serving health and metrics: %w", err)
	}
	h.http = listener.Addr().String()
	server := &http.Server{Handler: h.routes(), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	defer server.Close()

	// The watch outlives ctx, so that calls which finish during the grace period are still guarded.
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if err := h.Halt.Start(watching, h.Party, func() { h.report(bus.Confirmations + name + "." + h.id) }); err != nil {
		return err
	}
	if _, err := h.NATS.Subscribe(bus.Census, func(msg *nats.Msg) {
		if bus.RepliesToInbox(msg) {
			h.report(msg.Reply)
		}
	}); err != nil {
		return err
	}
	if err = h.Library.Resign(ctx); err == nil {
		err = work(ctx, h)
	}
	if ctx.Err() == nil || !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Ready says that the instance is taking messages.
func (h *Host) Ready() {
	h.ready.Store(true)
	slog.Info("ready", "http", h.http, "pid", os.Getpid(), "halted", h.Halt.Halted())
}

// ReportLag adds a consumer to the metrics. The bus is asked at each scrape, so the figure is true during a halt too.
func (h *Host) ReportLag(queue, tenant string, consumer jetstream.Consumer) {
	var mu sync.Mutex // Info keeps its answer in the consumer
	telemetry.ReportLag(queue, tenant, func(ctx context.Context) (uint64, error) {
		mu.Lock()
		defer mu.Unlock()
		info, err := consumer.Info(ctx)
		if err != nil {
			return 0, err
		}
		return bus.Lag(info), nil
	})
}

func (h *Host) report(subject string) {
	data, err := proto.Marshal(&pb.Instance{
		Service: h.name, Id: h.id, Pid: int32(os.Getpid()), Http: h.http,
		Ready: h.ready.Load(), Halted: h.Halt.Halted(), CallsInFlight: h.Halt.InFlight(),
	})
	if err == nil {
		err = h.NATS.Publish(subject, data)
	}
	if err != nil {
		slog.Warn("reporting this instance's state", "error", err)
	}
}

func (h *Host) routes() http.Handler {
	telemetry.ReportHalt(h.Halt.Halted)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	// A halted instance is ready: restarting it would change nothing.
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !h.ready.Load() || !h.NATS.IsConnected() {
			http.Error(w, "starting, stopping, or cut off from the bus", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
