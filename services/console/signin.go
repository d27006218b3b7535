package console

import (
	"errors"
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
	// Current is who is signed in already. A link doesn't replace them unasked.
	Current string
}

func (c *console) showSignIn(w http.ResponseWriter, r *http.Request) {
	c.renderSignIn(w, r, http.StatusOK, "")
}

func (c *console) renderSignIn(w http.ResponseWriter, r *http.Request, status int, problem string) {
	page := signInPage{Next: localPath(r.FormValue("next")), Problem: problem}
	if c.provider != nil { // on the host that the provider returns to, which must have the cookie
		page.Provider = c.base.String() + "/signin/oidc"
	}
	if s := c.sessionOf(r); s != nil {
		page.Current = s.user
	}
	render(w, status, "signin", page)
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	s, method := c.present(strings.TrimSpace(r.PostFormValue("token")))
	if s == nil {
		slog.Warn("refused a sign-in", "from", r.RemoteAddr)
		c.renderSignIn(w, r, http.StatusUnauthorized, "That token or link is wrong, used or expired.")
		return
	}
	c.admit(w, r, s, method, r.PostFormValue("next"))
}

// present returns the session that a token or a link's fragment is good for, or nil.
func (c *console) present(secret string) (s *session, method string) {
	if link, err := login.OpenLink(c.host.Keys, secret); err == nil {
		if !c.sessions.spend(link.Sealed().Signature, link.Message().IssuedAt.AsTime(), time.Now()) {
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

// admit begins the session of a user who has proven who they are.
func (c *console) admit(w http.ResponseWriter, r *http.Request, s *session, method, next string) {
	var err error
	if len(c.config.Users.Tenants(s.user, settings.Viewer)) == 0 {
		err = errors.New("the user has no role")
	} else if s.signer, err = seal.LoadSigner(c.config.Dir, seal.User(s.user)); err == nil && !c.host.Keys.Trusts(s.signer) {
		err = errors.New("the user's key is newer than the services; restart them")
	}
	if err != nil {
		slog.Warn("refused a sign-in", "user", s.user, "error", err)
		c.renderSignIn(w, r, http.StatusForbidden, "Your user has no role or no key here. The console's log says which.")
		return
	}
	if earlier := c.sessionOf(r); earlier != nil {
		c.sessions.end(earlier)
	}
	slog.Info("signed in", "user", s.user, "method", method)
	c.setCookie(w, sessionCookie, c.sessions.begin(s, time.Now()), limit.Session)
	http.Redirect(w, r, localPath(next), http.StatusSeeOther)
}

func (v *visit) signOut() error {
	v.sessions.end(v.session)
	v.setCookie(v.w, sessionCookie, "", -time.Second)
	return v.redirect("/signin")
}

func (v *visit) home() error {
	return v.redirect("/t/" + v.config.Users.Tenants(v.user, settings.Viewer)[0] + "/") // nobody without one is admitted
}
