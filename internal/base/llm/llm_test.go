package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	testKey           = "the-secret-key"
	testResponseBytes = 1 << 10
	// validAnswer is both a chat completion and a list of one embedding.
	validAnswer = `{"choices":[{"finish_reason":"stop","message":{"content":"hello"}}],"data":[{"index":0,"embedding":[1]}]}`
)

// serve returns the options for a local server. Like some real ones, it doesn't label its answers as JSON.
func serve(t *testing.T, handler http.HandlerFunc) Options {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Options{URL: server.URL + "/v1", Model: "m", APIKey: testKey, Timeout: time.Minute, ResponseBytes: testResponseBytes}
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

// forEachCall runs a test on both kinds of request.
func forEachCall(t *testing.T, test func(t *testing.T, call func(Options) error)) {
	t.Run("chat", func(t *testing.T) {
		test(t, func(o Options) error {
			_, err := New(o).Complete(t.Context(), Chat{Messages: []Message{{User, "hi"}}})
			return err
		})
	})
	t.Run("embeddings", func(t *testing.T) {
		test(t, func(o Options) error {
			_, err := New(o).Embed(t.Context(), []string{"hi"})
			return err
		})
	})
}

// checkRequest compares a request with the one wanted, and returns its body.
func checkRequest(t *testing.T, r *http.Request, path, wantJSON string) string {
	t.Helper()
	body, err := io.ReadAll(r.Body)
	var got, want any
	if err := errors.Join(err, json.Unmarshal(body, &got), json.Unmarshal([]byte(wantJSON), &want)); err != nil {
		t.Error(err)
	}
	if r.Method != http.MethodPost || r.URL.Path != path || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s %s with %s", r.Method, r.URL.Path, body)
	}
	if r.Header.Get("Authorization") != "Bearer "+testKey || r.Header.Get("Content-Type") != "application/json" {
		t.Errorf("got the headers %v", r.Header)
	}
	return string(body)
}

func TestAChatOnTheWire(t *testing.T) {
	const schema = `{"z":1,"a":2}`
	o := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := checkRequest(t, r, "/v1/chat/completions", `{
			"model": "m",
			"messages": [{"role":"system","content":"rules"}, {"role":"user","content":"<é>"}, {"role":"assistant","content":""}],
			"response_format": {"type":"json_schema", "json_schema": {"name":"skill", "strict":true, "schema":`+schema+`}},
			"temperature": 0, "top_p": 0.5, "max_tokens": 9, "stop": ["x"], "a.b": {"c": null}
		}`)
		if !strings.Contains(body, schema) {
			t.Errorf("the schema's fields have lost their order in %s", body)
		}
		fmt.Fprint(w, validAnswer)
	})
	answer, err := New(o).Complete(t.Context(), Chat{
		Messages:   []Message{{System, "rules"}, {User, "<é>"}, {Assistant, ""}},
		SchemaName: "skill",
		Schema:     json.RawMessage(schema),
		Parameters: map[string]any{
			"temperature": 0, "top_p": 0.5, "max_tokens": uint64(9), "stop": []any{"x"}, "a.b": map[string]any{"c": nil},
			"max_completion_tokens": nil, "model": "other", "messages": "other", "response_format": "other",
		},
	})
	if answer != "hello" || err != nil {
		t.Errorf("got %q and %v", answer, err)
	}
}

func TestEmbeddingsOnTheWire(t *testing.T) {
	o := serve(t, func(w http.ResponseWriter, r *http.Request) {
		checkRequest(t, r, "/v1/embeddings", `{"model":"m", "input":["a","b"], "encoding_format":"float"}`)
		fmt.Fprint(w, `{"data":[{"index":1,"embedding":[3,4]},{"index":0,"embedding":[1,2]}]}`)
	})
	o.URL += "/"
	vectors, err := New(o).Embed(t.Context(), []string{"a", "b"})
	if !reflect.DeepEqual(vectors, [][]float64{{1, 2}, {3, 4}}) || err != nil {
		t.Errorf("got %v and %v", vectors, err)
	}
}

func TestTheEnvironmentIsIgnored(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("OPENAI_BASE_URL was used") })
	t.Setenv("OPENAI_BASE_URL", other.URL)
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: from-the-environment")
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "from-the-environment")
	}
	forEachCall(t, func(t *testing.T, call func(Options) error) {
		o := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header["Authorization"] != nil || strings.Contains(fmt.Sprint(r.Header), "from-the-environment") {
				t.Errorf("got the headers %v", r.Header)
			}
			fmt.Fprint(w, validAnswer)
		})
		o.APIKey = ""
		if err := call(o); err != nil {
			t.Error(err)
		}
	})
}

func TestAnotherStatusIsNeitherFollowedNorRetriedNorQuoted(t *testing.T) {
	forEachCall(t, func(t *testing.T, call func(Options) error) {
		for status, busy := range map[int]bool{201: false, 302: false, 307: false, 401: false, 408: false, 429: true, 503: true} {
			const body = `{"error":{"message":"` + testKey + ` is wrong"}}`
			var requests atomic.Int32
			err := call(serve(t, func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Location", "/elsewhere")
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(status)
				fmt.Fprint(w, body)
			}))
			got, ok := errors.AsType[*StatusError](err)
			want := StatusError{Status: status, RetryAfter: 7 * time.Second, Body: `{"error":{"message":"[api_key] is wrong"}}`}
			if !ok || *got != want || got.Busy() != busy {
				t.Fatalf("%d: got %#v", status, err)
			}
			if requests.Load() != 1 || strings.Contains(err.Error(), testKey) {
				t.Errorf("%d: got %q after %d requests", status, err, requests.Load())
			}
		}
	})
}

func TestAResponseIsBoundedInSize(t *testing.T) {
	longest := validAnswer + strings.Repeat(" ", testResponseBytes-len(validAnswer))
	forEachCall(t, func(t *testing.T, call func(Options) error) {
		if err := call(serve(t, answering(longest))); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := call(serve(t, answering(longest+" "))); !errors.Is(err, ErrMalformed) {
			t.Errorf("over the limit: got %v", err)
		}
	})
}

func TestAResponseIsBoundedInTime(t *testing.T) {
	forEachCall(t, func(t *testing.T, call func(Options) error) {
		o := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			_ = http.NewResponseController(w).Flush() // the headers arrive, and the body never does
			<-t.Context().Done()
		})
		o.Timeout = 20 * time.Millisecond
		if err := call(o); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAMalformedAnswerIsRefused(t *testing.T) {
	forEachCall(t, func(t *testing.T, call func(Options) error) {
		for _, body := range []string{
			``, `<html>`, `[]`,
			`{"choices":[{"finish_reason":"stop","message":{"content":7}}],"data":[{"index":0,"embedding":[1,"x"]}]}`,
		} {
			if err := call(serve(t, answering(body))); !errors.Is(err, ErrMalformed) {
				t.Errorf("%s: got %v", body, err)
			}
		}
	})
}

func TestOnlyAFinishedAnswerCounts(t *testing.T) {
	for choice, want := range map[string]string{
		``: ErrMalformed.Error(),
		`{"finish_reason":"stop","message":{"content":null,"refusal":"no"}}`: "the model refused",
		`{"finish_reason":"content_filter","message":{"content":"{}"}}`:      "the model refused",
		`{"finish_reason":"length","message":{"content":"{}"}}`:              `the model's answer was cut off ("length")`,
	} {
		answer, err := New(serve(t, answering(`{"choices":[`+choice+`]}`))).Complete(t.Context(), Chat{})
		if answer != "" || fmt.Sprint(err) != want {
			t.Errorf("%s: got %q and %v", choice, answer, err)
		}
	}
}
