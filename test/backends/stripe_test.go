package backends

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// stripe is the part of Stripe's API that the example uses, with its rules for idempotency keys.
type stripe struct {
	books books
	url   string
	// over ends the requests that hang.
	over <-chan struct{}

	mu       sync.Mutex
	saved    map[string]*savedAnswer
	mishaps  map[string][]mishap
	attempts map[string][]attempt
	// amended holds an object for each charge that has fields of its own.
	amended sync.Map
}

// stripeVersion is the version whose answers the stand-in gives.
const stripeVersion = "2025-03-31.basil"

type savedAnswer struct {
	params string
	answer
}

type answer struct {
	status int
	body   any
}

type attempt struct {
	key string
	at  time.Time
}

// A mishap answers one request in the server's place. It may let the server do its work first.
type mishap func(w http.ResponseWriter, r *http.Request, serve func() answer)

func newStripe(t *testing.T, b books) *stripe {
	s := &stripe{books: b, over: t.Context().Done(), saved: map[string]*savedAnswer{}, mishaps: map[string][]mishap{}, attempts: map[string][]attempt{}}
	mux := http.NewServeMux()
	route := func(pattern, key, subject string, serve func(*http.Request) answer) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+key {
				t.Errorf("%s came with the wrong secret", pattern)
				refusal(http.StatusUnauthorized, "invalid_request_error").send(w)
				return
			}
			equal(t, "Stripe-Version", r.Header.Get("Stripe-Version"), stripeVersion)
			s.nextMishap(r.FormValue(subject), r)(w, r, func() answer { return serve(r) })
		})
	}
	route("GET /v1/customers", readSecret, "email", func(r *http.Request) answer { return page(b.customers(r.FormValue("email"))) })
	route("GET /v1/charges", readSecret, "customer", s.latestCharges)
	route("GET /v1/charges/{id}", readSecret, "", s.charge)
	route("GET /v1/stall", readSecret, "", func(r *http.Request) answer { <-r.Context().Done(); return page(nil, nil) })
	route("POST /v1/refunds", writeSecret, "charge", s.refundOnce)
	s.url = serve(t, mux)
	return s
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// suffer queues mishaps for the requests about a charge, a customer or an address.
func (s *stripe) suffer(subject string, mishaps ...mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mishaps[subject] = mishaps
}

func (s *stripe) nextMishap(subject string, r *http.Request) mishap {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attempts[subject] = append(s.attempts[subject], attempt{r.Header.Get("Idempotency-Key"), time.Now()})
	if queued := s.mishaps[subject]; len(queued) > 0 {
		s.mishaps[subject] = queued[1:]
		return queued[0]
	}
	return func(w http.ResponseWriter, _ *http.Request, serve func() answer) { serve().send(w) }
}

func (s *stripe) attemptsAt(subject string) []attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts[subject]
}

func (a answer) send(w http.ResponseWriter) {
	w.WriteHeader(a.status)
	_ = json.NewEncoder(w).Encode(a.body) // the client may have gone
}

func refusal(status int, kind string) answer {
	return answer{status, object{"error": object{"type": kind}}}
}

func page(items []object, err error) answer {
	if err != nil {
		return refusal(http.StatusInternalServerError, "api_error")
	}
	return answer{http.StatusOK, object{"object": "list", "data": items}}
}

// amend gives a charge other fields than those of a plain payment in USD.
func (s *stripe) amend(charge string, fields object) { s.amended.Store(charge, fields) }

func (s *stripe) withAmendments(charge any, plain object) object {
	if fields, ok := s.amended.Load(charge); ok {
		maps.Copy(plain, fields.(object))
	}
	return plain
}

func (s *stripe) charges(key string, limit any) ([]object, error) {
	charges, err := s.books.charges(key, limit)
	for i, c := range charges {
		charges[i] = s.withAmendments(c["id"], c)
	}
	return charges, err
}

func (s *stripe) latestCharges(r *http.Request) answer {
	limit, _ := strconv.Atoi(r.FormValue("limit")) // every tool gives one
	charges, err := s.charges(r.FormValue("customer"), limit+1)
	if err != nil {
		return page(nil, err)
	}
	return answer{http.StatusOK, object{"object": "list", "data": charges[:min(limit, len(charges))], "has_more": len(charges) > limit}}
}

func (s *stripe) charge(r *http.Request) answer {
	switch found, err := s.charges(r.PathValue("id"), 1); {
	case err != nil:
		return page(nil, err)
	case len(found) == 0:
		return refusal(http.StatusNotFound, "invalid_request_error")
	default:
		return answer{http.StatusOK, found[0]}
	}
}

func (s *stripe) refundOnce(r *http.Request) answer {
	key, params := r.Header.Get("Idempotency-Key"), r.PostForm.Encode()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch saved := s.saved[key]; {
	case key == "" || saved == nil:
		s.saved[key] = &savedAnswer{params, s.refund(r)}
	case saved.params != params:
		return refusal(http.StatusBadRequest, "idempotency_error")
	}
	return s.saved[key].answer
}

func (s *stripe) refund(r *http.Request) answer {
	switch made, err := s.books.refund(r.PostFormValue("charge"), r.PostFormValue("amount"), r.PostFormValue("metadata[interlock]")); {
	case err != nil:
		return page(nil, err)
	case !made:
		return refusal(http.StatusBadRequest, "invalid_request_error")
	default:
		charge := s.withAmendments(r.PostFormValue("charge"), object{"currency": "usd"})
		return answer{http.StatusOK, object{"id": "re_1", "amount": json.Number(r.PostFormValue("amount")), "currency": charge["currency"], "status": "succeeded"}}
	}
}

// turnAway answers before the key is looked at.
func turnAway(a answer, retryAfter string) mishap {
	return func(w http.ResponseWriter, _ *http.Request, _ func() answer) {
		w.Header().Set("Retry-After", retryAfter)
		a.send(w)
	}
}

// serveBut does the work, and gives another answer.
func serveBut(a answer) mishap {
	return func(w http.ResponseWriter, _ *http.Request, serve func() answer) {
		serve()
		a.send(w)
	}
}

func loseAnswer(_ http.ResponseWriter, _ *http.Request, serve func() answer) {
	serve()
	panic(http.ErrAbortHandler)
}

func neverAnswer(_ http.ResponseWriter, r *http.Request, serve func() answer) {
	serve()
	<-r.Context().Done()
}

func (s *stripe) holdUntil(released <-chan struct{}) mishap {
	return func(w http.ResponseWriter, _ *http.Request, serve func() answer) {
		select {
		case <-released:
		case <-s.over:
		}
		serve().send(w)
	}
}
