package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// A learningShop has lost its skills for orders and payments, and has a stand-in for a model, which follows a script.
type learningShop struct {
	*harness.Shop
	server *httptest.Server

	mu       sync.Mutex
	scripts  map[string][]http.HandlerFunc
	requests map[string][]string
}

func newLearningShop(t *testing.T) *learningShop {
	t.Helper()
	s := withModel(t, harness.NewShop(t))
	harness.Check(t, os.Remove(s.Path("common/skills/orders.yaml")))
	harness.Check(t, os.Remove(s.Path("common/skills/payments.yaml")))
	return s
}

func withModel(t *testing.T, shop *harness.Shop) *learningShop {
	t.Helper()
	s := &learningShop{Shop: shop, scripts: map[string][]http.HandlerFunc{}, requests: map[string][]string{}}
	s.server = httptest.NewServer(s)
	t.Cleanup(s.server.Close)
	s.Append(t, "interlock.yaml", "planner: { url: "+s.server.URL+"/v1, model: stand-in }\n")
	return s
}

var intentInPrompt = regexp.MustCompile(`skill for the intent (\w+)`)

func (s *learningShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	intent := string(intentInPrompt.FindSubmatch(body)[1])
	s.mu.Lock()
	s.requests[intent] = append(s.requests[intent], string(body))
	script := s.scripts[intent]
	if len(script) > 1 {
		s.scripts[intent] = script[1:]
	}
	s.mu.Unlock()
	script[0](w, r)
}

// script sets the model's answers about an intent, of which the last is repeated.
func (s *learningShop) script(intent string, answers ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[intent] = answers
}

// asked returns the n requests that the model must have had about an intent.
func (s *learningShop) asked(t *testing.T, intent string, n int) []string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := len(s.requests[intent]); got != n {
		t.Fatalf("the model had %d requests about %s, want %d", got, intent, n)
	}
	return slices.Clone(s.requests[intent])
}

func completion(finish, field, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		quoted, _ := json.Marshal(text)
		fmt.Fprintf(w, `{"choices":[{"finish_reason":%q,"message":{%q:%s}}]}`, finish, field, quoted)
	}
}

func says(text string) http.HandlerFunc { return completion("stop", "content", text) }

func failsWith(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

// aboutOrder returns a skill that reads the order, takes further steps, and replies.
func aboutOrder(steps, text string) http.HandlerFunc {
	return says(fmt.Sprintf(`{"needs":[{"slot":"order_id","candidates":""}],"steps":[
		{"tool":"get_order","id":"order","args":{"order_id":"slots.order_id"},"when":"","require":""},%s
		{"tool":"send_ticket_reply","when":"","reply":{"en":%q,"pt":%[2]q}}]}`, steps, text))
}

const refundSteps = `{"tool":"get_payment","id":"charges","args":{"order_id":"order.id"},"require":"size(charges) == 2"},
	{"tool":"refund_payment","id":"refund","args":{"payment_id":"charges[1].id","amount":"charges[1].amount"}},`

func acmesSkills(args ...string) []string {
	return append([]string{"skills", "--tenant", "acme"}, args...)
}

// hasVersions checks the states of acme's learned versions of tracking, oldest first, and returns the cause of the last.
func (s *learningShop) hasVersions(t *testing.T, states ...string) (why string) {
	t.Helper()
	var got []string
	for _, row := range harness.Rows[struct {
		Intent, State, Why string
		Learned            bool
	}](t, s.Shop, acmesSkills("list")...) {
		if row.Learned && row.Intent == tracking {
			got, why = append(got, row.State), row.Why
		}
	}
	if !slices.Equal(got, states) {
		t.Fatalf("the versions are %v (%s), want %v", got, why, states)
	}
	return why
}
