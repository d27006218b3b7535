package service

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/telemetry"
)

// ReportLag adds a consumer to the metrics, until stop is called.
// The bus is asked at each scrape, so the figure is true during a halt too.
func (in *Instance) ReportLag(queue, tenant string, consumer jetstream.Consumer) (stop func()) {
	var mu sync.Mutex // Info keeps its answer in the consumer
	return telemetry.ReportLag(queue, tenant, func(ctx context.Context) (uint64, error) {
		mu.Lock()
		defer mu.Unlock()
		info, err := consumer.Info(ctx)
		if err != nil {
			return 0, err
		}
		return bus.Lag(info), nil
	})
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

func (in *Instance) serveHealth(address string) (*http.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serving health and metrics: %w", err)
	}
	in.http = listener.Addr().String()
	server := &http.Server{Handler: in.routes(), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // Serve ends with an error when the server is closed
	return server, nil
}
