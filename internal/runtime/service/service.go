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

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	pb "github.com/interlock/interlock/proto/interlock/v1"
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

	name, id, http string
	ready          atomic.Bool
}

// Run makes this process an instance of a service. work calls Instance.Ready once it takes messages, and returns when ctx ends.
func Run(ctx context.Context, o Options, work func(context.Context, *Instance) error) error {
	in := &Instance{Halt: halt.NewWatch(), Workers: o.Workers, ConfigDigests: o.ConfigDigests, name: o.Name, id: strings.ToLower(rand.Text()[:8])}
	slog.SetDefault(slog.With("service", o.Name, "instance", in.id))
	flush, err := telemetry.StartTracing(ctx, o.Name, o.OTLPEndpoint)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit.Grace)
		defer cancel()
		_ = flush(ctx) // the error handler has logged it
	}()

	if in.Client, err = bus.Join(o.Bus, o.Name); err != nil {
		return err
	}
	defer in.Close()
	if !in.NATS.AuthRequired() {
		slog.Warn("the bus has no accounts, so any client can halt or act as any tenant; see `interlock bus config`")
	}
	context.AfterFunc(ctx, func() { in.ready.Store(false) }) // it still finishes what it has in hand

	listener, err := net.Listen("tcp", o.Address)
	if err != nil {
		return fmt.Errorf("serving health and metrics: %w", err)
	}
	in.http = listener.Addr().String()
	server := &http.Server{Handler: in.routes(), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	defer server.Close()

	// The watch outlives ctx, so that calls which finish during the grace period are still guarded.
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if err := in.Halt.Start(watching, in.Client, func() { in.report(bus.Confirmations + o.Name + "." + in.id) }); err != nil {
		return err
	}
	if _, err := in.NATS.Subscribe(bus.Census, func(msg *nats.Msg) {
		if bus.RepliesToInbox(msg) {
			in.report(msg.Reply)
		}
	}); err != nil {
		return err
	}
	err = work(ctx, in)
	if ctx.Err() == nil || !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Ready says that the instance is taking messages.
func (in *Instance) Ready() {
	in.ready.Store(true)
	slog.Info("ready", "http", in.http, "pid", os.Getpid(), "halted", in.Halt.Halted())
}

// ReportLag adds a consumer to the metrics. The bus is asked at each scrape, so the figure is true during a halt too.
func (in *Instance) ReportLag(queue, tenant string, consumer jetstream.Consumer) {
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

func (in *Instance) report(subject string) {
	data, err := proto.Marshal(&pb.Instance{
		Service: in.name, Id: in.id, Pid: int32(os.Getpid()), Http: in.http,
		Ready: in.ready.Load(), Halted: in.Halt.Halted(), CallsInFlight: in.Halt.InFlight(),
	})
	if err == nil {
		err = in.NATS.Publish(subject, data)
	}
	if err != nil {
		slog.Warn("reporting this instance's state", "error", err)
	}
}

func (in *Instance) routes() http.Handler {
	telemetry.ReportHalt(in.Halt.Halted)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	// A halted instance is ready: restarting it would change nothing.
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !in.ready.Load() || !in.NATS.IsConnected() {
			http.Error(w, "starting, stopping, or cut off from the bus", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
