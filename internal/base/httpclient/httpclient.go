// Package httpclient makes the HTTP clients with which Interlock calls other systems, and reads how long a busy server
// asks them to wait.
package httpclient

import (
	"errors"
	"net/http"
	"net/url"
	"time"
)

// New returns a client that follows no redirect, so that secrets and customers' data reach only the configured host.
// The caller gets the 3xx response itself. A nil transport means http.DefaultTransport, and a zero timeout means none.
func New(transport http.RoundTripper, timeout time.Duration) *http.Client {
	return &http.Client{
		Transport:     transport,
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// WithoutURL strips the URL that net/http puts in its errors. Errors are logged, and a URL may hold a secret or a customer's values.
func WithoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
