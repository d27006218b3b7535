package console

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// A visit is one request of a user who is signed in.
type visit struct {
	*console
	*session
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	// party signs with the user's own key.
	party *bus.Client
	// tenant is set once the user is known to have a role for it.
	tenant *compiled.Tenant
}

// A refusal is an error with its HTTP status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// errNotFound is also the answer about another tenant, so that it tells nothing.
var errNotFound = refusal{http.StatusNotFound, "There is no such page, or it belongs to a tenant that you have no role for."}

func badRequest(format string, args ...any) error {
	return refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func (c *console) signedIn(do func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s, next := c.sessionOf(r), url.Values{}
		if s == nil {
			if r.Method != http.MethodPost {
				next.Set("next", r.URL.RequestURI())
			}
			http.Redirect(w, r, (&url.URL{Path: "/signin", RawQuery: next.Encode()}).String(), http.StatusSeeOther)
			return
		}
		v := &visit{console: c, session: s, w: w, r: r, ctx: r.Context(), party: &bus.Client{Conn: c.host.Conn, Signer: s.signer, Keys: c.host.Keys}}
		err := v.checkForm()
		if err == nil {
			err = do(v)
		}
		if err != nil {
			v.showError(err)
		}
	})
}

func (v *visit) checkForm() error {
	switch {
	case v.r.ParseForm() != nil:
		return badRequest("The request is malformed, or over %d KiB.", limit.FormBytes>>10)
	case v.r.Method != http.MethodPost:
		return nil
	case subtle.ConstantTimeCompare([]byte(v.field("proof")), []byte(v.proof)) != 1:
		return refusal{http.StatusForbidden, "The form is not from this session, so nothing was done. Load its page again."}
	case len(v.field("comment")) > limit.CommentBytes:
		return badRequest("The comment is over %d KiB, so nothing was done.", limit.CommentBytes>>10)
	default:
		return nil
	}
}

func (c *console) withRole(needed settings.Role, do func(*visit) error) http.Handler {
	return c.signedIn(func(v *visit) error {
		name := v.r.PathValue("tenant")
		if !c.config.Users.May(v.user, settings.Viewer, name) {
			return errNotFound
		}
		if v.tenant = c.config.Tenants[name]; !c.config.Users.May(v.user, needed, name) {
			return refusal{http.StatusForbidden, fmt.Sprintf("This needs the role %s for %s, so nothing was done.", needed, name)}
		}
		return do(v)
	})
}

// field and query return text that a message on the bus can carry.
func (v *visit) field(name string) string { return strings.ToValidUTF8(v.r.PostFormValue(name), "") }
func (v *visit) query(name string) string { return strings.ToValidUTF8(v.r.URL.Query().Get(name), "") }

// choice reads a field that has two values. Any other is refused, and never taken for either.
func (v *visit) choice(name, yes, no string) (bool, error) {
	if got := v.r.PostForm[name]; len(got) == 1 && (got[0] == yes || got[0] == no) {
		return got[0] == yes, nil
	}
	return false, badRequest("Choose %s or %s.", yes, no)
}

func ask[A proto.Message](v *visit, subject string, question proto.Message) (A, error) {
	return bus.Ask[A](v.ctx, v.party, subject, question)
}

// glance is ask for what a page can do without, so that a service which hangs keeps nobody from the halt button.
func glance[A proto.Message](v *visit, subject string, question proto.Message) (A, error) {
	ctx, cancel := context.WithTimeout(v.ctx, limit.Glance)
	defer cancel()
	return bus.Ask[A](ctx, v.party, subject, question)
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// A notice says what came of an action.
type notice struct {
	Text string
	// Ticket, if set, is the id of one to link to.
	Ticket string
	// Warning is set if the action didn't go through.
	Warning bool
}

// conclude ends an action on one of the tenant's pages, once that can show it or has had a moment to.
func (v *visit) conclude(page string, n notice, queues ...bus.Queue) error {
	if v.host.Halt.Halted() {
		queues = nil
	}
	ctx, cancel := context.WithTimeout(v.ctx, limit.Aftermath)
	defer cancel()
	_ = v.host.Await(ctx, queues...) // the action stands either way
	v.notice.Store(&n)
	return v.redirect("/t/" + v.tenant.Name + "/" + page)
}

type errorPage struct{ Heading, Text string }

func (v *visit) showError(err error) {
	r, own := errors.AsType[refusal](err)
	heading := http.StatusText(r.status)
	switch {
	case own:
	case bus.Unanswered(err) || !v.host.NATS.IsConnected():
		heading, r = "A service isn't answering", refusal{http.StatusServiceUnavailable,
			fmt.Sprintf("If you were changing something, look at it before you try again. `interlock status` shows what is running. (%v)", err)}
	default:
		heading, r = "That didn't go through", refusal{http.StatusConflict, sentence(err.Error())}
	}
	render(v.w, r.status, "error", v.frame("", heading, errorPage{heading, r.text}))
}
