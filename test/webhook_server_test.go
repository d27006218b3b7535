package test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/interlock/interlock/test/harness"
)

const newSecret, oldKey = "the key that was made today, long enough", "the key that is being retired, as long"

// sign spells Standard Webhooks out again, so that the library is not checked against itself.
func sign(key, id string, at int64, body []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "%s.%d.%s", id, at, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func loadOpenAPI(t *testing.T) *openapi3.T {
	t.Helper()
	spec, err := openapi3.NewLoader().LoadFromFile("../docs/openapi.yaml")
	harness.Check(t, err)
	harness.Check(t, spec.Validate(context.Background()))
	return spec
}

// A ticketSystem uses the HTTP channel, and holds all that it sends and gets against the OpenAPI file.
type ticketSystem struct {
	*httptest.Server
	spec *openapi3.T

	mu    sync.Mutex
	tries []webhook
	// trouble answers the webhooks of some conversations in its own way.
	trouble map[string]http.HandlerFunc
}

// A webhook is one try at one event.
type webhook struct {
	Type string
	Data struct {
		harness.Outcome
		ConversationID string `json:"conversation_id"`
	}
	id    string
	taken bool
}

func newTicketSystem(t *testing.T) *ticketSystem {
	s := &ticketSystem{spec: loadOpenAPI(t), trouble: map[string]http.HandlerFunc{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hook, err := s.read(r)
		if err != nil {
			t.Errorf("a wrong webhook: %v", err)
			return
		}
		s.mu.Lock()
		trouble := s.trouble[hook.Data.ConversationID]
		hook.taken = trouble == nil
		s.tries = append(s.tries, hook)
		s.mu.Unlock()
		if trouble != nil {
			trouble(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *ticketSystem) read(r *http.Request) (hook webhook, err error) {
	if r.URL.Path != "/events" {
		return hook, fmt.Errorf("it went to %s", r.URL.Path)
	}
	if err := openapi3filter.ValidateRequest(r.Context(), s.operation(r, s.spec.Webhooks["event"])); err != nil {
		return hook, err
	}
	body, _ := io.ReadAll(r.Body)
	at, _ := strconv.ParseInt(r.Header.Get("webhook-timestamp"), 10, 64)
	hook.id = r.Header.Get("webhook-id")
	if got := r.Header.Get("webhook-signature"); got != sign(newSecret, hook.id, at, body)+" "+sign(oldKey, hook.id, at, body) || time.Since(time.Unix(at, 0)).Abs() > time.Minute {
		return hook, fmt.Errorf("it is not signed just now with both keys: %s", got)
	}
	return hook, json.Unmarshal(body, &hook)
}

func (s *ticketSystem) operation(r *http.Request, item *openapi3.PathItem) *openapi3filter.RequestValidationInput {
	return &openapi3filter.RequestValidationInput{
		Request: r, PathParams: map[string]string{"tenant": "acme"},
		Route: &routers.Route{Spec: s.spec, PathItem: item, Method: http.MethodPost, Operation: item.Post},
	}
}

const ticketsPath = "/v1/tenants/{tenant}/http"

// A post is one request to the channel. Its zero fields mean a good signature.
type post struct {
	tenant string
	body   []byte
	key    string
	age    time.Duration
}

// post returns the status and the reason of the answer.
func (s *ticketSystem) post(t *testing.T, channels string, p post) string {
	t.Helper()
	url := channels + strings.Replace(ticketsPath, "{tenant}", p.tenant, 1)
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(p.body))
	harness.Check(t, err)
	at := time.Now().Add(-p.age).Unix()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("webhook-id", "msg_1")
	request.Header.Set("webhook-timestamp", fmt.Sprint(at))
	request.Header.Set("webhook-signature", sign(cmp.Or(p.key, newSecret), "msg_1", at, p.body))
	operation := s.operation(request, s.spec.Paths.Value(ticketsPath))
	undescribed := openapi3filter.ValidateRequest(t.Context(), operation)
	response, err := http.DefaultClient.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusAccepted {
		harness.Check(t, undescribed)
	}
	body, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	harness.Check(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: operation, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}))
	var refusal struct{ Reason string }
	_ = json.Unmarshal(body, &refusal) // a 202 has none
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", refusal.Reason))
}

func (s *ticketSystem) send(t *testing.T, channels string, ticket harness.Ticket) harness.Ticket {
	t.Helper()
	if got := s.post(t, channels, post{tenant: ticket.Tenant, body: marshal(t, ticket)}); got != "202" {
		t.Fatalf("the channel answered %s", got)
	}
	return ticket
}

func marshal(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	harness.Check(t, err)
	return data
}

// answerWith sets how a conversation's webhooks are answered. With nil, they are taken.
func (s *ticketSystem) answerWith(conversation string, h http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble[conversation] = h
}

// triesOf returns the webhooks of one type about a ticket.
func (s *ticketSystem) triesOf(kind string, ticket harness.Ticket) []webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.tries), func(w webhook) bool { return w.Type != kind || w.Data.TicketID != ticket.ID })
}

// await returns the nth webhook that was taken, of one type about a ticket.
func (s *ticketSystem) await(t *testing.T, kind string, ticket harness.Ticket, n int) webhook {
	t.Helper()
	var taken []webhook
	harness.Await(t, fmt.Sprint("the webhook ", kind, " about ", ticket.ID), func() bool {
		taken = slices.DeleteFunc(s.triesOf(kind, ticket), func(w webhook) bool { return !w.taken })
		return len(taken) >= n
	})
	return taken[n-1]
}

func (s *ticketSystem) outcome(t *testing.T, ticket harness.Ticket) harness.Outcome {
	t.Helper()
	return s.await(t, outcomeEvent, ticket, 1).Data.Outcome
}

const outcomeEvent, returnEvent = "ticket.outcome", "conversation.returned"
