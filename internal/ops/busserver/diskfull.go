package busserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const diskFullMessage = "the disk is full, so the bus has stopped storing; free some space for data/, then restart `interlock up`"

// storeFailedCode is JetStream's error code for a message that it could not store.
const storeFailedCode = 10077

// isDiskFull reports whether an argument of a log call is the system's error for a full disk. It checks the type and
// not the text, because nats-server's log also quotes what clients send.
func isDiskFull(logged any) bool {
	err, _ := logged.(error)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// stopStoring stops every stream, so that the services count as halted, and tells publishers and commands why.
// Left to itself, nats-server would freeze one stream until its restart, and let requests time out.
func (s *Server) stopStoring(log *slog.Logger) {
	log.Error(diskFullMessage)
	errs := []error{s.server.ShutdownJetStream()}
	config := s.config.Load()
	errs = append(errs, refuseRequests(config, bus.CoreUser(seal.Ops), "$JS.API.STREAM.>"))
	for _, tenant := range config.TenantNames {
		errs = append(errs, refuseRequests(config, bus.EdgeUser(tenant), bus.Tickets(tenant)))
	}
	if err := errors.Join(errs...); err != nil {
		log.Warn("some requests will fail without saying that the disk is full", "error", err)
	}
}

// refuseRequests answers the requests on a subject in JetStream's place, until the server stops.
// The login selects the account that the subject is in.
func refuseRequests(config *settings.Settings, login, subject string) error {
	conn, err := bus.Connect(config.BusOptions(), login, nats.NoReconnect())
	if err != nil {
		return err
	}
	if _, err := conn.NATS.Subscribe(subject, bus.Recovering(answerDiskFull)); err != nil {
		return fmt.Errorf("subscribing to %s: %w", subject, err)
	}
	return nil
}

// answerDiskFull answers a request with an error in JetStream's own format, which every client understands.
func answerDiskFull(request *nats.Msg) {
	if !bus.RepliesToInbox(request) {
		return
	}
	refusal := jetstream.APIError{Code: http.StatusServiceUnavailable, ErrorCode: storeFailedCode, Description: diskFullMessage}
	answer, _ := json.Marshal(map[string]any{"error": refusal}) // numbers and text always encode
	_ = request.Respond(answer)                                 // if this fails, the request times out
}
