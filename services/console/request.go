package console

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// A userRequest is one HTTP request of a user who is signed in.
type userRequest struct {
	*console
	*session
	response http.ResponseWriter
	request  *http.Request
	ctx      context.Context
	// client signs its messages on the bus with the user's own key.
	client *bus.Client
	// tenant is set once the user is known to have a role for it.
	tenant *compiled.Tenant
}

// checkForm parses the request, and refuses a POST that lacks the session's CSRF token or has too long a comment.
func (u *userRequest) checkForm() error {
	if u.request.ParseForm() != nil {
		return badRequest("The request is malformed, or over %d KiB.", limit.FormBytes>>10)
	}
	if u.request.Method != http.MethodPost {
		return nil
	}
	if subtle.ConstantTimeCompare([]byte(u.field("proof")), []byte(u.csrfToken)) != 1 {
		return httpError{http.StatusForbidden, "The form is not from this session, so nothing was done. Load its page again."}
	}
	if len(u.field("comment")) > limit.CommentBytes {
		return badRequest("The comment is over %d KiB, so nothing was done.", limit.CommentBytes>>10)
	}
	return nil
}

// field returns a value of the posted form as valid UTF-8, which a message on the bus requires.
func (u *userRequest) field(name string) string {
	return strings.ToValidUTF8(u.request.PostFormValue(name), "")
}

// query does the same for a value in the URL.
func (u *userRequest) query(name string) string {
	return strings.ToValidUTF8(u.request.URL.Query().Get(name), "")
}

// choice reads a field that must be either yes or no, and reports whether it is yes. Any other value is refused.
func (u *userRequest) choice(name, yes, no string) (bool, error) {
	values := u.request.PostForm[name]
	if len(values) != 1 || (values[0] != yes && values[0] != no) {
		return false, badRequest("Choose %s or %s.", yes, no)
	}
	return values[0] == yes, nil
}

// ask sends a question to another service, in the user's name.
func ask[A proto.Message](u *userRequest, subject string, question proto.Message) (A, error) {
	return bus.Ask[A](u.ctx, u.client, subject, question)
}

// askBriefly is ask with a short timeout, for what a page can do without. A service that hangs then keeps nobody
// from the halt button.
func askBriefly[A proto.Message](u *userRequest, subject string, question proto.Message) (A, error) {
	ctx, cancel := context.WithTimeout(u.ctx, limit.OptionalQueryTimeout)
	defer cancel()
	return bus.Ask[A](ctx, u.client, subject, question)
}

func (u *userRequest) redirect(path string) error {
	http.Redirect(u.response, u.request, path, http.StatusSeeOther)
	return nil
}

// A flash is a message that the next page shows once, to say what came of an action.
type flash struct {
	Text string
	// Ticket, if set, is the id of a ticket to link to.
	Ticket string
	// Warning is set if the action didn't go through.
	Warning bool
}

// finishAction redirects to one of the tenant's pages with a flash message. It first waits briefly for the queues that the
// action has put work on, so that the page can show the result.
func (u *userRequest) finishAction(page string, message flash, queues ...bus.Queue) error {
	if u.host.Halt.Halted() {
		queues = nil // they don't move during a halt
	}
	ctx, cancel := context.WithTimeout(u.ctx, limit.ActionResultWait)
	defer cancel()
	_ = u.host.Await(ctx, queues...) // the action is done even if the wait times out
	u.flash.Store(&message)
	return u.redirect("/t/" + u.tenant.Name + "/" + page)
}
