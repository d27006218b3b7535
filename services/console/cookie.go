package console

import (
	"net/http"
	"time"
)

// The purposes of the console's cookies.
const (
	sessionCookie  = "session"
	providerCookie = "oidc"
)

// cookieName includes the port, since a browser gives all the consoles on one host the same cookies.
func (c *console) cookieName(purpose string) string {
	name := "interlock" + c.base.Port() + "_" + purpose
	if c.base.Scheme == "https" {
		return "__Host-" + name
	}
	return name
}

// setCookie removes the cookie if its lifetime is negative. With SameSite=Lax, a user who follows a link
// from a chat is still signed in.
func (c *console) setCookie(w http.ResponseWriter, purpose, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     c.cookieName(purpose),
		Value:    value,
		Path:     "/",
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		Secure:   c.base.Scheme == "https",
		SameSite: http.SameSiteLaxMode,
	})
}

// cookie returns nothing if there are two, since another site must have set one of them.
func (c *console) cookie(r *http.Request, purpose string) string {
	if all := r.CookiesNamed(c.cookieName(purpose)); len(all) == 1 {
		return all[0].Value
	}
	return ""
}
