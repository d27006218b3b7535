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
	"strings"
	"sync/atomic"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
)

// An api is the client of one HTTP back end.
type api struct {
	baseURL string
	client  *http.Client
}

func newAPI(declared tool.API, key string, access Access) *api {
	return &api{
		baseURL: strings.TrimSuffix(declared.URL, "/"),
		client:  newHTTPClient(declared.Headers, declared.Auth, key, access),
	}
}

// newHTTPClient returns a client that adds the declared headers and the key to each request.
func newHTTPClient(declaredHeaders map[string]string, auth tool.Auth, key string, access Access) *http.Client {
	headers := http.Header{}
	for name, value := range declaredHeaders {
		headers.Set(name, value)
	}
	if key != "" {
		if auth.Header != "" {
			headers.Set(auth.Header, key)
		} else {
			headers.Set("Authorization", "Bearer "+key)
		}
	}
	next := http.DefaultTransport.(*http.Transport).Clone()
	// On a reused connection that turns out to be dead, nobody knows whether the write arrived.
	next.DisableKeepAlives = access == Write
	return httpclient.New(transport{next: next, headers: headers}, 0) // each call's context has the tool's timeout
}

// A transport adds a back end's headers and bounds the size of its responses.
type transport struct {
	next    *http.Transport
	headers http.Header
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.headers)
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, limit.ResponseBytes)
	return response, nil
}

func (a *api) send(ctx context.Context, call tool.Call) (tool.Response, error) {
	// A request that never got a connection can't have changed anything.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := a.newRequest(ctx, call)
	if err != nil {
		return tool.Response{}, &NotApplied{err}
	}
	response, err := a.client.Do(request)
	if err != nil {
		err = httpclient.WithoutURL(err)
		if !connected.Load() {
			return tool.Response{}, &NotApplied{err}
		}
		return tool.Response{}, interrupted(ctx, err)
	}
	defer response.Body.Close()
	return readResponse(ctx, call, response)
}

func readResponse(ctx context.Context, call tool.Call, response *http.Response) (tool.Response, error) {
	busy := busyError{status: response.StatusCode, retryAfter: httpclient.RetryAfter(response.Header)}
	if response.StatusCode == http.StatusTooManyRequests {
		return tool.Response{}, &NotApplied{busy}
	}
	if response.StatusCode >= http.StatusInternalServerError { // the server may have failed after it made the change
		return tool.Response{}, busy
	}
	body, err := io.ReadAll(response.Body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return tool.Response{}, oversized(call)
	}
	if err != nil {
		return tool.Response{}, interrupted(ctx, err)
	}
	return tool.Response{Status: response.StatusCode, Body: decodeJSON(body)}, nil
}

func (a *api) newRequest(ctx context.Context, call tool.Call) (*http.Request, error) {
	declared := call.Tool.HTTP
	values, err := call.Values()
	if err != nil {
		return nil, err
	}
	path, err := values.Path()
	if err != nil {
		return nil, err
	}
	var body []byte
	var bodyErr error
	header := http.Header{"Accept": {"application/json"}}
	if declared.Form != nil {
		body = []byte(encodeForm(tool.Fill(values, declared.Form)))
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else if declared.JSON != nil {
		body, bodyErr = json.Marshal(tool.Fill(values, declared.JSON))
		header.Set("Content-Type", "application/json")
	}
	if declared.Idempotency != nil {
		header.Set(declared.Idempotency.Header, tool.EffectKey(call.Tenant, call.Ticket, call.Step))
	}
	request, urlErr := http.NewRequestWithContext(ctx, declared.Method, a.baseURL+path, bytes.NewReader(body))
	if err := errors.Join(bodyErr, urlErr); err != nil {
		return nil, call.Failf("%v", err)
	}
	request.Header = header
	request.URL.RawQuery = encodeForm(tool.Fill(values, declared.Query))
	return request, nil
}

// encodeForm encodes a form or a query string. It repeats the key for each item of a list.
func encodeForm(values map[string]any) string {
	form := url.Values{}
	for name, value := range values {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			form.Add(name, fmt.Sprint(item))
		}
	}
	return form.Encode()
}

// decodeJSON returns nil for anything but JSON. Numbers stay text, so that no id or amount is rounded.
func decodeJSON(text []byte) any {
	if !json.Valid(text) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // the text is valid
	return value
}
