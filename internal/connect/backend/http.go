package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
)

type api struct {
	base   string
	client *http.Client
}

func newAPI(declared tool.API, key string, access Access) *api {
	return &api{strings.TrimSuffix(declared.URL, "/"), newClient(declared.Headers, declared.Auth, key, access)}
}

// newClient returns a client that follows no redirect, so that the host and the secret stay the declared ones.
func newClient(headers map[string]string, auth tool.Auth, key string, access Access) *http.Client {
	t := transport{next: http.DefaultTransport.(*http.Transport).Clone(), headers: http.Header{}}
	// On a reused connection that turns out to be dead, nobody knows whether the write arrived.
	t.next.DisableKeepAlives = access == Write
	for name, value := range headers {
		t.headers.Set(name, value)
	}
	if key != "" && auth.Header != "" {
		t.headers.Set(auth.Header, key)
	} else if key != "" {
		t.headers.Set("Authorization", "Bearer "+key)
	}
	return httpclient.New(t, 0) // each call's context has the tool's timeout
}

// A transport adds a back end's headers and bounds its replies.
type transport struct {
	next    *http.Transport
	headers http.Header
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.headers)
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, limit.ResponseBytes)
	}
	return response, err
}

func (a *api) send(ctx context.Context, call tool.Call) (tool.Response, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := a.request(ctx, call)
	if err != nil {
		return tool.Response{}, &NotApplied{err}
	}
	response, err := a.client.Do(request)
	err = httpclient.WithoutURL(err)
	if err != nil && !connected.Load() {
		return tool.Response{}, &NotApplied{err}
	} else if err != nil {
		return tool.Response{}, brokeOff(ctx, err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		return tool.Response{}, &NotApplied{busy{status, httpclient.RetryAfter(response.Header)}}
	case status >= http.StatusInternalServerError:
		return tool.Response{}, busy{status, httpclient.RetryAfter(response.Header)}
	}
	body, err := io.ReadAll(response.Body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return tool.Response{}, oversized(call)
	} else if err != nil {
		return tool.Response{}, brokeOff(ctx, err)
	}
	return tool.Response{Status: response.StatusCode, Body: decode(body)}, nil
}

func (a *api) request(ctx context.Context, call tool.Call) (*http.Request, error) {
	h := call.Tool.HTTP
	values, err := call.Values()
	if err != nil {
		return nil, err
	}
	path, err := values.Path()
	if err != nil {
		return nil, err
	}
	var body []byte
	header := http.Header{"Accept": {"application/json"}}
	if h.Form != nil {
		body = []byte(encode(tool.Fill(values, h.Form)))
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else if h.JSON != nil {
		body, err = json.Marshal(tool.Fill(values, h.JSON))
		header.Set("Content-Type", "application/json")
	}
	if h.Idempotency != nil {
		header.Set(h.Idempotency.Header, tool.EffectKey(call.Tenant, call.Ticket, call.Step))
	}
	request, urlErr := http.NewRequestWithContext(ctx, h.Method, a.base+path, bytes.NewReader(body))
	if err := errors.Join(err, urlErr); err != nil {
		return nil, call.Failf("%v", err)
	}
	request.Header, request.URL.RawQuery = header, encode(tool.Fill(values, h.Query))
	return request, nil
}

// encode repeats the key for each item of a list.
func encode(values map[string]any) string {
	form := url.Values{}
	for name, v := range values {
		items, isList := v.([]any)
		if !isList {
			items = []any{v}
		}
		for _, item := range items {
			form.Add(name, fmt.Sprint(item))
		}
	}
	return form.Encode()
}

// decode returns nil for anything but JSON. Numbers stay text, so that no id or amount is rounded.
func decode(text []byte) (v any) {
	if json.Valid(text) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // it is valid
	}
	return v
}

// busy is a status that is worth another try, perhaps after a wait that the server named.
type busy struct {
	status int
	wait   time.Duration
}

func (b busy) Error() string             { return "status " + strconv.Itoa(b.status) }
func (b busy) RetryAfter() time.Duration { return b.wait }
