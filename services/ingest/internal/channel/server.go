package channel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A refusal is an answer that the sender may see.
type refusal struct {
	status int
	wait   time.Duration
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

func (r *refusal) Error() string { return r.Detail }

var (
	// errUnsigned is also the answer for an unknown tenant, so that strangers can't list them.
	errUnsigned = &refusal{status: http.StatusUnauthorized, Reason: "unsigned", Detail: helpdesk.ErrUnsigned.Error()}
	// errNotStored is a 500 because Chatwoot tries no other 5xx again.
	errNotStored = &refusal{status: http.StatusInternalServerError, Reason: "not_stored", Detail: "the request may not have been stored; send it again"}
)

func invalid(stop *outcome.Stop) *refusal {
	r := &refusal{status: http.StatusBadRequest, Reason: string(stop.Reason), Detail: stop.Outcome(outcome.Rejected).Detail}
	if stop.Reason == outcome.TooLarge {
		r.status = http.StatusRequestEntityTooLarge
	}
	return r
}

func (hub *Hub) listen(running, working context.Context, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("listening for channels: %w; set another address with channels.listen or --channels", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/tenants/{tenant}/{channel}", hub.serve)
	server := &http.Server{
		Handler: mux, ReadTimeout: limit.ChannelTimeout, WriteTimeout: limit.RequestTimeout + limit.BusTimeout, MaxHeaderBytes: limit.RequestHeaderBytes,
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, limit.ChannelConnections)) }() // it ends with Shutdown
	hub.running.Go(func() {
		<-running.Done()
		_, _ = server.Shutdown(working), server.Close() // a request that is cut off gets no 2xx, and is sent again
	})
	slog.Info("channels are listening", "address", listener.Addr().String())
	return nil
}

func (hub *Hub) serve(w http.ResponseWriter, r *http.Request) {
	err := hub.receive(w, r)
	if err == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer, public := errors.AsType[*refusal](err)
	if !public {
		slog.Warn("storing a channel's request", "tenant", r.PathValue("tenant"), "channel", r.PathValue("channel"), "error", err)
		answer = errNotStored
	}
	if answer.wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int((answer.wait+time.Second-1)/time.Second)))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer) // the sender has gone
}

func (hub *Hub) receive(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit.RequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return invalid(outcome.Stopf(outcome.TooLarge, "the request is over %d KiB", limit.RequestBytes>>10))
	} else if err != nil {
		return invalid(outcome.Stopf(outcome.Malformed, "the request was cut short"))
	}
	l := hub.links[address{r.PathValue("tenant"), r.PathValue("channel")}]
	if l == nil {
		return errUnsigned
	}
	// A sender that hangs up must not leave its request half stored.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), limit.BusTimeout)
	defer cancel()
	return l.protocol.receive(ctx, r.Header, body)
}
