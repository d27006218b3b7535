// Package retryafter reads how long an HTTP server wants to be left alone.
package httpclient

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns the wait that a response's Retry-After header names.
func RetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // nonsense is no wait, and an overflow the longest
	return time.Duration(seconds) * time.Second
}
