package console

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

type signInPage struct {
	Next, Problem string
	// Provider is where single sign-on starts, if there is any.
	Provider string
	// Current is who is signed in already. A sign-in link then waits for a click before it replaces them.
	Current string
}

func (c *console) showSignIn(w http.ResponseWriter, r *http.Request) {
	c.renderSignIn(w, r, http.StatusOK, "")
}

func (c *console) renderSignIn(w http.ResponseWriter, r *http.Request, status int, problem string) {
	page := signInPage{Next: localPath(r.FormValue("next")), Problem: problem}
	if c.provider != nil {
		// The address is absolute, so that the cookie is set on the host to which the provider returns.
		page.Provider = c.base.String() + "/signin/oidc"
	}
	if s := c.sessionOf(r); s != nil {
		page.Current = s.user
	}
	render(w, status, "signin", page)
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	authenticated, method := c.authenticate(strings.TrimSpace(r.PostFormValue("token")))
	if authenticated == nil {
		slog.Warn("refused a sign-in", "from", r.RemoteAddr)
		c.renderSignIn(w, r, http.StatusUnauthorized, "That token or link is wrong, used or expired.")
		return
	}
	c.startSession(w, r, authenticated, method, r.PostFormValue("next"))
}

// authenticate takes a token, or the secret from a sign-in link. It returns a session for its user, not yet started, or nil.
func (c *console) authenticate(secret string) (_ *session, method string) {
	if link, err := login.OpenLink(c.host.Keys, secret); err == nil {
		if !c.sessions.useLink(link.Sealed().Signature, link.Message().IssuedAt.AsTime(), time.Now()) {
			return nil, ""
		}
		return &session{user: link.Signer()}, "link"
	}
	digest := login.DigestOf(secret)
	if user, ok := login.Holder(c.config.Dir, maps.Keys(c.config.Users), digest); ok {
		return &session{user: user, token: digest}, "token"
	}
	return nil, ""
}

// startSession signs in a user who has proven who they are, if they have a role and a key.
func (c *console) startSession(w http.ResponseWriter, r *http.Request, authenticated *session, method, next string) {
	signer, err := c.signerOf(authenticated.user)
	if err != nil {
		slog.Warn("refused a sign-in", "user", authenticated.user, "error", err)
		c.renderSignIn(w, r, http.StatusForbidden, "Your user has no role or no key here. The console's log says which.")
		return
	}
	authenticated.signer = signer
	if earlier := c.sessionOf(r); earlier != nil {
		c.sessions.end(earlier)
	}
	slog.Info("signed in", "user", authenticated.user, "method", method)
	c.setCookie(w, sessionCookie, c.sessions.begin(authenticated, time.Now()), limit.SessionLifetime)
	http.Redirect(w, r, localPath(next), http.StatusSeeOther)
}

// signerOf returns the key with which the console signs for a user, or the reason why that user can't sign in.
func (c *console) signerOf(user string) (*seal.Signer, error) {
	if len(c.config.Users.Tenants(user, settings.Viewer)) == 0 {
		return nil, errors.New("the user has no role")
	}
	signer, err := seal.LoadSigner(c.config.Dir, seal.User(user))
	if err != nil {
		return nil, fmt.Errorf("loading the user's key: %w", err)
	}
	if !c.host.Keys.Trusts(signer) {
		return nil, errors.New("the user's key is newer than the services; restart them")
	}
	return signer, nil
}

func (u *userRequest) signOut() error {
	u.sessions.end(u.session)
	u.setCookie(u.response, sessionCookie, "", -time.Second)
	return u.redirect("/signin")
}

func (u *userRequest) home() error {
	tenants := u.config.Users.Tenants(u.user, settings.Viewer) // never empty, since a user without a role can't sign in
	return u.redirect("/t/" + tenants[0] + "/")
}
