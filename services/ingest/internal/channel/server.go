package channel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A refusal is an error that the sender of a request may see. Any other error is only logged.
type refusal struct {
	status     int
	retryAfter time.Duration
	Reason     string `json:"reason"`
	Detail     string `json:"detail"`
}

func (r *refusal) Error() string { return r.Detail }

var (
	// errUnsigned is also the answer for an unknown tenant, so that strangers can't find out which tenants exist.
	errUnsigned = &refusal{status: http.StatusUnauthorized, Reason: "unsigned", Detail: helpdesk.ErrUnsigned.Error()}
	// errNotStored is a 500 because that is the only 5xx after which Chatwoot tries again.
	errNotStored = &refusal{
		status: http.StatusInternalServerError,
		Reason: "not_stored",
		Detail: "the request may not have been stored; send it again",
	}
)

func refuseInvalid(stop *outcome.Stop) *refusal {
	r := &refusal{status: http.StatusBadRequest, Reason: string(stop.Reason), Detail: stop.Outcome(outcome.Rejected).Detail}
	if stop.Reason == outcome.TooLarge {
		r.status = http.StatusRequestEntityTooLarge
	}
	return r
}

// listen takes requests until ctx ends. Those in progress may go on until graceCtx ends.
func (s *Set) listen(ctx, graceCtx context.Context, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("listening for channels: %w; set another address with channels.listen or --channels", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/tenants/{tenant}/{channel}", s.serve)
	server := &http.Server{
		Handler:        mux,
		ReadTimeout:    limit.ChannelTimeout,
		WriteTimeout:   limit.RequestTimeout + limit.BusTimeout,
		MaxHeaderBytes: limit.RequestHeaderBytes,
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, limit.ChannelConnections)) }() // it ends with Shutdown
	s.running.Go(func() {
		<-ctx.Done()
		// Errors don't matter here: a request that is cut off gets no 2xx, and its sender tries again.
		_ = server.Shutdown(graceCtx)
		_ = server.Close()
	})
	slog.Info("channels are listening", "address", listener.Addr().String())
	return nil
}

func (s *Set) serve(w http.ResponseWriter, r *http.Request) {
	err := s.receive(w, r)
	if err == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer, public := errors.AsType[*refusal](err)
	if !public {
		slog.Warn("storing a channel's request", "tenant", r.PathValue("tenant"), "channel", r.PathValue("channel"), "error", err)
		answer = errNotStored
	}
	if answer.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(answer.retryAfter.Seconds()))))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer) // it fails only if the sender has gone
}

func (s *Set) receive(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit.RequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuseInvalid(outcome.Stopf(outcome.TooLarge, "the request is over %d KiB", limit.RequestBytes>>10))
	}
	if err != nil {
		return refuseInvalid(outcome.Stopf(outcome.Malformed, "the request was cut short"))
	}
	ep := s.endpoints[endpointKey{tenant: r.PathValue("tenant"), channel: r.PathValue("channel")}]
	if ep == nil {
		return errUnsigned
	}
	// A sender that disconnects must not leave its request half stored.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), limit.BusTimeout)
	defer cancel()
	return ep.protocol.receive(ctx, r.Header, body)
}
