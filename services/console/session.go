package console

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/seal"
)

// A session is one browser's sign-in.
type session struct {
	user   string
	signer *seal.Signer
	// token is set if a token began the session, which then lasts no longer than it.
	token login.Digest
	// proof is in each of the session's forms, where no other site can read it.
	proof string
	// notice is for the next page to show.
	notice atomic.Pointer[notice]
	// remarksShown holds, by approval id, how many later messages the last page with that plan showed, if any.
	remarksShown sync.Map

	id      login.Digest
	expires time.Time
}

// sessions are kept in memory, so a restart signs everyone out.
type sessions struct {
	started time.Time

	mu   sync.Mutex
	byID map[login.Digest]*session
	// spent holds the signatures of the links that were used, until they expire.
	spent map[string]time.Time
}

func newSessions(now time.Time) *sessions {
	return &sessions{started: now, byID: map[login.Digest]*session{}, spent: map[string]time.Time{}}
}

// begin returns the secret for the session's cookie.
func (all *sessions) begin(s *session, now time.Time) string {
	secret := rand.Text()
	s.id, s.proof, s.expires = login.DigestOf(secret), rand.Text(), now.Add(limit.Session)
	all.mu.Lock()
	defer all.mu.Unlock()
	own := slices.DeleteFunc(slices.Collect(maps.Values(all.byID)), func(other *session) bool { return other.user != s.user })
	if len(own) >= limit.Sessions {
		delete(all.byID, slices.MinFunc(own, func(a, b *session) int { return a.expires.Compare(b.expires) }).id)
	}
	all.byID[s.id] = s
	return secret
}

func (all *sessions) find(secret string, now time.Time) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byID[login.DigestOf(secret)]; s != nil && now.Before(s.expires) {
		return s
	}
	return nil
}

func (all *sessions) end(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, s.id)
}

// spend takes a link that is fresh and unused. One from before the start may have been used, so it isn't.
func (all *sessions) spend(signature []byte, issued, now time.Time) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.spent, func(_ string, expires time.Time) bool { return now.After(expires) })
	if _, used := all.spent[string(signature)]; used || issued.Before(all.started) || now.Sub(issued).Abs() >= limit.SignIn {
		return false
	}
	all.spent[string(signature)] = issued.Add(limit.SignIn)
	return true
}

const sessionCookie, providerCookie = "session", "oidc"

// cookieName includes the port, since a browser gives all the consoles on one host the same cookies.
func (c *console) cookieName(purpose string) string {
	name := "interlock" + c.base.Port() + "_" + purpose
	if c.base.Scheme == "https" {
		return "__Host-" + name
	}
	return name
}

// setCookie removes the cookie if its life is negative. Lax lets a link in a chat arrive signed in.
func (c *console) setCookie(w http.ResponseWriter, purpose, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: c.cookieName(purpose), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: c.base.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

// cookie returns nothing if there are two, as one was then planted.
func (c *console) cookie(r *http.Request, purpose string) string {
	if all := r.CookiesNamed(c.cookieName(purpose)); len(all) == 1 {
		return all[0].Value
	}
	return ""
}

// sessionOf returns nil for someone who is not signed in.
func (c *console) sessionOf(r *http.Request) *session {
	s := c.sessions.find(c.cookie(r, sessionCookie), time.Now())
	if s != nil && s.token != "" && !login.Holds(c.config.Dir, s.user, s.token) {
		return nil
	}
	return s
}
