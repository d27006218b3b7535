package backend_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
)

func openAPI(t *testing.T, declared tool.API, access backend.Access) *backend.Set {
	t.Helper()
	declared.Auth.Credentials = credentials(t)
	return open(t, tool.Backends{APIs: map[string]tool.API{"": declared}}, access)
}

func post(t *testing.T, settings, id string) tool.Call {
	t.Helper()
	var problems yamlfile.Problems
	request := &tool.HTTP{Method: http.MethodPost, Path: "/charges/:id"}
	if !problems.Parse("tool.yaml", "{ "+settings+" }")[0].Decode(request) {
		t.Fatal(problems)
	}
	return callOf(tool.Tool{HTTP: request}, id)
}

const keyed = "idempotency: { header: Idempotency-Key }"

func TestAValueStaysOneValueInARequest(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%q", fmt.Sprintf("%s %s %s", r.RequestURI, r.Header.Get("Content-Type"), body))
	})
	set := openAPI(t, tool.API{URL: url + "/v1/"}, backend.Write)
	const id, path = `a?b=c#"d`, "/v1/charges/a%3Fb=c%23%22d"
	for settings, want := range map[string]string{
		`query: { q: ":id", who: ":customer" }`: path + "?q=a%3Fb%3Dc%23%22d&who=c1  ",
		`form: { "m[id]": ":id" }`:              path + " application/x-www-form-urlencoded m%5Bid%5D=a%3Fb%3Dc%23%22d",
		`form: { item: ":items" }`:              path + " application/x-www-form-urlencoded item=a%26b&item=c",
		`json: { items: ":items" }`:             path + ` application/json {"items":["a\u0026b","c"]}`,
		`json: { ids: [":id"], n: 1 }`:          path + ` application/json {"ids":["a?b=c#\"d"],"n":1}`,
	} {
		if got := mustSend(t, set, post(t, settings, id)).Body; got != want {
			t.Errorf("%s:\n got %v\nwant %s", settings, got, want)
		}
	}
	_, _ = send(t.Context(), t, set, post(t, keyed, "../refunds"), refused)
}

func TestHeaders(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `"%s|%s|%s|%s"`, r.Header.Get("Authorization"), r.Header.Get("Api-Key"), r.Header.Get("Version"), r.Header.Get("Idempotency-Key"))
	})
	key := tool.EffectKey("acme", "T-1", "refund")
	for want, set := range map[string]*backend.Set{
		"Bearer " + readSecret + "|||" + key: openAPI(t, tool.API{URL: url}, backend.Read),
		"|" + writeSecret + "|2|" + key:      openAPI(t, tool.API{URL: url, Headers: map[string]string{"version": "2"}, Auth: tool.Auth{Header: "api-key"}}, backend.Write),
	} {
		if got := mustSend(t, set, post(t, keyed, "1")).Body; got != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, status := range []int{301, 302, 303, 307, 308} {
		url := serve(t, http.RedirectHandler(elsewhere, status).ServeHTTP)
		if got := mustSend(t, openAPI(t, tool.API{URL: url}, backend.Write), post(t, keyed, "1")); got.Status != status {
			t.Errorf("got %s, want %d", got, status)
		}
		_, _ = send(t.Context(), t, openServer(t, tool.Server{URL: url}), mcpCall("1"), tryAgain)
	}
}

func TestWhatAFailedRequestSaysOfTheWrite(t *testing.T) {
	raw := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprint(conn, answer)
				_ = conn.Close()
			}
		}
	}
	endless := func(w io.Writer) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat(" ", 1<<16))
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    ending
	}{
		"429":               {raw("HTTP/1.1 429 Slow down\r\n\r\n"), tryAgain},
		"503":               {raw("HTTP/1.1 503 Busy\r\n\r\n"), inDoubt},
		"no answer":         {raw(""), inDoubt},
		"not HTTP":          {raw(writeSecret + "\r\n\r\n"), inDoubt},
		"a broken redirect": {raw("HTTP/1.1 302 Found\r\nLocation: /private%zz\r\n\r\n"), inDoubt},
		"half a body":       {raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}"), inDoubt},
		"the longest body":  {raw("HTTP/1.1 200 OK\r\n\r\n" + strings.Repeat(" ", limit.ResponseBytes)), answered},
		"an endless body":   {func(w http.ResponseWriter, _ *http.Request) { endless(w) }, oversized},
		"a compressed one": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, strings.Repeat(" ", limit.ResponseBytes+1))
			_ = zipped.Close()
		}, oversized},
	} {
		t.Run(name, func(t *testing.T) {
			_, _ = send(t.Context(), t, openAPI(t, tool.API{URL: serve(t, c.handler)}, backend.Write), post(t, keyed, private), c.want)
		})
	}
	t.Run("a certificate that isn't trusted", func(t *testing.T) {
		server := httptest.NewTLSServer(http.NotFoundHandler())
		defer server.Close()
		_, _ = send(t.Context(), t, openAPI(t, tool.API{URL: server.URL}, backend.Write), post(t, keyed, private), tryAgain)
	})
	t.Run("time runs out", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		url := serve(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
		set := openAPI(t, tool.API{URL: url}, backend.Write)
		_, _ = send(ctx, t, set, post(t, keyed, private), inDoubt)
		_, _ = send(ctx, t, set, post(t, keyed, private), tryAgain)
	})
}

// Go's client would repeat a request that has an idempotency key, if a connection that it reused broke.
func TestTheHTTPClientNeverRepeatsAWrite(t *testing.T) {
	var requests atomic.Int32
	set := openAPI(t, tool.API{URL: serve(t, func(http.ResponseWriter, *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	})}, backend.Write)
	mustSend(t, set, post(t, keyed, "1"))
	_, _ = send(t.Context(), t, set, post(t, keyed, "2"), inDoubt)
}

func TestRetryAfter(t *testing.T) {
	type busy interface {
		error
		RetryAfter() time.Duration
	}
	for text, bounds := range map[string][2]time.Duration{
		"7": {7 * time.Second, 7 * time.Second}, "": {}, "soon": {}, "-1": {},
		"99999999999999999999":                                  {time.Hour, 1<<63 - 1},
		time.Now().Add(time.Hour).UTC().Format(http.TimeFormat): {30 * time.Minute, time.Hour},
	} {
		for status, want := range map[int]ending{429: tryAgain, 503: inDoubt} {
			url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", text)
				w.WriteHeader(status)
			})
			_, err := send(t.Context(), t, openAPI(t, tool.API{URL: url}, backend.Read), post(t, keyed, "1"), want)
			if b, ok := errors.AsType[busy](err); !ok || b.RetryAfter() < bounds[0] || b.RetryAfter() > bounds[1] {
				t.Errorf("%d with %q: got %#v, want a wait within %v", status, text, err, bounds)
			}
		}
	}
}
