package busserver

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
)

const diskFull = "the disk is full, so the bus has stopped storing; free some space for data/, then restart `interlock up`"

// outOfSpace goes by an error's type. The server's log also quotes what clients send, so its words prove nothing.
func outOfSpace(logged any) bool {
	err, _ := logged.(error)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// refuseAll stops every stream, so that the services count as halted, and tells publishers and commands why.
// By itself NATS freezes one stream until its restart, and leaves requests to time out.
func (s *Server) refuseAll(log *slog.Logger) {
	log.Error(diskFull)
	errs := []error{s.server.ShutdownJetStream()}
	const storeFailed = 10077
	refusal, _ := json.Marshal(map[string]any{"error": jetstream.APIError{Code: http.StatusServiceUnavailable, ErrorCode: storeFailed, Description: diskFull}})
	c, subjects := s.config.Load(), map[string]string{bus.CoreUser(seal.Ops): "$JS.API.STREAM.>"}
	for _, tenant := range c.TenantNames {
		subjects[bus.EdgeUser(tenant)] = bus.Tickets(tenant)
	}
	for user, subject := range subjects {
		conn, err := bus.Connect(c.BusOptions(), user, nats.NoReconnect()) // it ends with the server
		if err == nil {
			_, err = conn.NATS.Subscribe(subject, func(msg *nats.Msg) {
				if bus.RepliesToInbox(msg) {
					_ = msg.Respond(refusal) // or the asker times out
				}
			})
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		log.Warn("some requests will fail without saying that the disk is full", "error", err)
	}
}
