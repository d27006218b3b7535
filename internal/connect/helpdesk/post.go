package helpdesk

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
)

// A Failure is a call that did not succeed. Its text has neither the URL nor the response's body, which may hold secrets.
type Failure struct {
	// Status is 0 if there was no answer.
	Status int
	// Wait is the response's Retry-After.
	Wait time.Duration
	// connected is set if the request got a connection, and so may have arrived.
	connected bool
	cause     error
}

func (f *Failure) Error() string {
	if f.Status == 0 {
		return "no answer: " + f.cause.Error()
	}
	return fmt.Sprintf("the answer was %d %s", f.Status, http.StatusText(f.Status))
}

// NotApplied reports whether the call surely changed nothing.
func (f *Failure) NotApplied() bool {
	redirectedOrRejected := f.Status >= http.StatusMultipleChoices && f.Status < http.StatusInternalServerError
	return !f.connected || redirectedOrRejected
}

// Refused reports whether the fault is in what was sent, so that sending it again is of no use.
func (f *Failure) Refused() bool {
	return f.Status == http.StatusBadRequest || f.Status == http.StatusRequestEntityTooLarge || f.Status == http.StatusUnprocessableEntity
}

var client = newClient()

func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// On a reused connection that turns out to be dead, nobody knows whether the reply arrived.
	transport.DisableKeepAlives = true
	transport.MaxResponseHeaderBytes = limit.DeliveryReplyBytes
	return httpclient.New(transport, limit.DeliveryTimeout)
}

// Post sends JSON once, and returns the start of a 2xx answer. Its error is a *Failure.
func Post(ctx context.Context, address string, header http.Header, body []byte) ([]byte, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, &Failure{cause: httpclient.WithoutURL(err)}
	}
	request.Header = header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, &Failure{connected: connected.Load(), cause: httpclient.WithoutURL(err)}
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, &Failure{Status: response.StatusCode, Wait: httpclient.RetryAfter(response.Header), connected: true}
	}
	// The status has confirmed the call, so an error in reading the body is no failure.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, limit.DeliveryReplyBytes))
	return answer, nil
}
