package httpclient

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns the wait that a response's Retry-After header names, in seconds or as a date.
func RetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // a malformed number gives no wait, and an overflow the longest
	return time.Duration(seconds) * time.Second
}
