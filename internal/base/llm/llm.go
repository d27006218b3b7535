// Package llm calls a language model through an OpenAI-compatible API, such as OpenAI's, Ollama's or llama.cpp's.
// It asks for chat completions (the model's next message) and embeddings (a vector for each text).
//
// Callers may assume that:
//
//   - a call sends one request: it follows no redirect, and whether to retry is the caller's decision;
//   - no OPENAI_* variable is read, so a key meant for OpenAI never goes to another server;
//   - a response is bounded in time and size;
//   - an error's text holds neither the key nor the response's body, which may quote a ticket. It may hold the URL.
//
// go.mod pins an older openai-go on purpose. The library's init functions link the types of every API that it covers, used or
// not, so v3.24.0 adds 5 MB to the binary where v3.111.0 adds 26 MB. Compare the sizes before you raise the version.
package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"

	"github.com/interlock/interlock/internal/base/httpclient"
)

// Options names a model and its server.
type Options struct {
	// URL is the API's base, such as "http://localhost:11434/v1".
	URL   string
	Model string
	// APIKey may be empty, and then no Authorization header is sent.
	APIKey string
	// Timeout bounds one request, and ResponseBytes its response. Both are required.
	Timeout       time.Duration
	ResponseBytes int64
}

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	model string
	// options configure each of the library's services. There is no openai.Client, because that would read the environment
	// and link every service of the API into the binary.
	options []option.RequestOption
}

// New returns a client. It connects to nothing until it is used.
func New(o Options) *Client {
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(o.URL, "/") + "/"),
		option.WithHTTPClient(httpclient.New(nil, o.Timeout)),
		option.WithMaxRetries(0),
		option.WithMiddleware(checkResponse(o.ResponseBytes, o.APIKey)),
	}
	if o.APIKey != "" {
		options = append(options, option.WithAPIKey(o.APIKey))
	}
	return &Client{model: o.Model, options: options}
}

// Model returns the model's name.
func (c *Client) Model() string { return c.model }

// ErrMalformed means that the server answered 200 OK with a body that can't be used.
var ErrMalformed = errors.New("the answer is too long, or is not the JSON that the API describes")

// A StatusError is a response with any status but 200 OK.
type StatusError struct {
	Status int
	// RetryAfter is the wait that the server asked for, or zero.
	RetryAfter time.Duration
	// Body may quote the request, so Error leaves it out.
	Body string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the endpoint answered with status %d", e.Status)
}

// Busy reports whether the same request may succeed later.
func (e *StatusError) Busy() bool {
	return e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
}

// checkResponse lets only a 200 OK of at most maxBytes through to the library, which would read a body of any size
// and take a redirect for a success.
func checkResponse(maxBytes int64, apiKey string) option.Middleware {
	return func(request *http.Request, send option.MiddlewareNext) (*http.Response, error) {
		response, err := send(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
		if err != nil {
			return nil, fmt.Errorf("reading the answer: %w", err)
		}
		if response.StatusCode != http.StatusOK {
			retryAfter := httpclient.RetryAfter(response.Header)
			return nil, &StatusError{Status: response.StatusCode, RetryAfter: retryAfter, Body: withoutKey(string(body), apiKey)}
		}
		if int64(len(body)) > maxBytes {
			return nil, ErrMalformed
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	}
}

// withoutKey keeps the API key out of the log, since a server may quote the key that it refuses.
func withoutKey(body, apiKey string) string {
	if apiKey == "" {
		return body
	}
	return strings.ReplaceAll(body, apiKey, "[api_key]")
}

// decode parses a response's body. The library's own decoder is not used, because it coerces or skips a value of the wrong
// type, and refuses JSON that a server has given another Content-Type.
func decode(body []byte, into any) error {
	if json.Unmarshal(body, into) != nil {
		return ErrMalformed // the parser's error may quote the body
	}
	return nil
}
