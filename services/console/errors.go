package console

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// An httpError is an error that is shown as it is, with its HTTP status.
type httpError struct {
	status int
	text   string
}

func (e httpError) Error() string { return e.text }

// errNotFound is also the answer about another tenant's pages, so that nobody learns which tenants exist.
var errNotFound = httpError{http.StatusNotFound, "There is no such page, or it belongs to a tenant that you have no role for."}

func badRequest(format string, args ...any) error {
	return httpError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

type errorPage struct{ Heading, Text string }

// showError renders a handler's error. Its text reaches the user, so handlers pass on another service's refusal unwrapped.
func (u *userRequest) showError(err error) {
	status, page := u.describeError(err)
	render(u.response, status, "error", u.frame("", page.Heading, page))
}

func (u *userRequest) describeError(err error) (status int, page errorPage) {
	if own, ok := errors.AsType[httpError](err); ok {
		return own.status, errorPage{Heading: http.StatusText(own.status), Text: own.text}
	}
	if bus.Unanswered(err) || !u.host.NATS.IsConnected() {
		const advice = "If you were changing something, look at it before you try again. `interlock status` shows what is running."
		return http.StatusServiceUnavailable, errorPage{Heading: "A service isn't answering", Text: fmt.Sprintf("%s (%v)", advice, err)}
	}
	return http.StatusConflict, errorPage{Heading: "That didn't go through", Text: sentence(err.Error())}
}
