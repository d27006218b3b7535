package console

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (c *console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{file}", serveStatic)
	mux.HandleFunc("GET /signin", c.showSignIn)
	mux.HandleFunc("POST /signin", c.signIn)
	if c.provider != nil {
		mux.HandleFunc("GET /signin/oidc", c.startOIDC)
		mux.HandleFunc("GET "+callbackPath, c.finishOIDC)
	}
	mux.Handle("POST /signout", c.signedIn((*userRequest).signOut))
	mux.Handle("GET /{$}", c.signedIn((*userRequest).home))
	mux.Handle("GET /", c.signedIn(func(*userRequest) error { return errNotFound }))

	// Anyone with a role for a tenant may see its pages.
	page := func(path string, show handler) {
		mux.Handle("GET /t/{tenant}/"+path, c.withRole(settings.Viewer, show))
	}
	page("{$}", (*userRequest).overview)
	page("approvals", (*userRequest).approvals)
	page("approvals/{id}", (*userRequest).approval)
	page("tickets", (*userRequest).tickets)
	page("tickets.csv", (*userRequest).export)
	page("ticket", (*userRequest).timeline)
	page("quarantine", (*userRequest).quarantine)
	page("unsettled", (*userRequest).unsettled)
	page("skills", (*userRequest).skills)
	page("skills/{intent}", (*userRequest).skill)
	page("try", (*userRequest).trialForm)

	action := func(path string, needed settings.Role, do handler) {
		mux.Handle("POST /t/{tenant}/"+path, c.withRole(needed, do))
	}
	action("approvals/{id}", settings.Supervisor, (*userRequest).decide)
	action("release", settings.Supervisor, (*userRequest).release)
	action("unsettled/{id}", settings.Supervisor, (*userRequest).settle)
	action("skills/{intent}", settings.Supervisor, (*userRequest).activate)
	action("try", settings.Supervisor, (*userRequest).try)
	action("halt", settings.Operator, (*userRequest).halt)
	action("resume", settings.Operator, (*userRequest).resume)
	return mux
}

// A handler serves one request of a user who is signed in. If it returns an error, the user gets an error page.
type handler func(*userRequest) error

// signedIn runs a handler for a user who has a session and whose form is valid. Anyone without a session is sent to sign in.
func (c *console) signedIn(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current := c.sessionOf(r)
		if current == nil {
			redirectToSignIn(w, r)
			return
		}
		u := &userRequest{
			console:  c,
			session:  current,
			response: w,
			request:  r,
			ctx:      r.Context(),
			client:   &bus.Client{Conn: c.host.Conn, Signer: current.signer, Keys: c.host.Keys},
		}
		if err := u.checkForm(); err != nil {
			u.showError(err)
			return
		}
		if err := handle(u); err != nil {
			u.showError(err)
		}
	})
}

// redirectToSignIn has the sign-in lead back to the page that was asked for. A form's POST is not repeated.
func redirectToSignIn(w http.ResponseWriter, r *http.Request) {
	target := url.URL{Path: "/signin"}
	if r.Method != http.MethodPost {
		target.RawQuery = url.Values{"next": {r.URL.RequestURI()}}.Encode()
	}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}

// withRole runs a handler for a user who has a role, or a higher one, for the tenant in the path.
func (c *console) withRole(needed settings.Role, handle handler) http.Handler {
	return c.signedIn(func(u *userRequest) error {
		name := u.request.PathValue("tenant")
		if !c.config.Users.May(u.user, settings.Viewer, name) {
			return errNotFound
		}
		u.tenant = c.config.Tenants[name] // before the next check, so that its error page has the tenant's menu
		if !c.config.Users.May(u.user, needed, name) {
			return httpError{http.StatusForbidden, fmt.Sprintf("This needs the role %s for %s, so nothing was done.", needed, name)}
		}
		return handle(u)
	})
}
