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
	// token is set if the user signed in with a token. The session then ends when that token is replaced.
	token login.Digest
	// csrfToken is in each of the session's forms, as the field "proof", where no other site can read it.
	csrfToken string
	// flash is for the next page to show.
	flash atomic.Pointer[flash]
	// remarksShown holds, by approval id, how many remarks (the customer's later messages) the last page with that plan showed.
	remarksShown sync.Map

	// id is the digest of the secret in the session's cookie.
	id      login.Digest
	expires time.Time
}

// sessions are kept in memory, so a restart signs everyone out.
type sessions struct {
	started time.Time

	mu   sync.Mutex
	byID map[login.Digest]*session
	// usedLinks holds the signatures of the sign-in links that were used, until they expire.
	usedLinks map[string]time.Time
}

func newSessions(now time.Time) *sessions {
	return &sessions{started: now, byID: map[login.Digest]*session{}, usedLinks: map[string]time.Time{}}
}

// begin stores a session, and returns the secret for its cookie. A user who has too many sessions loses the oldest.
func (s *sessions) begin(added *session, now time.Time) string {
	secret := rand.Text()
	added.id = login.DigestOf(secret)
	added.csrfToken = rand.Text()
	added.expires = now.Add(limit.SessionLifetime)
	s.mu.Lock()
	defer s.mu.Unlock()
	var sameUser []*session
	for _, other := range s.byID {
		if other.user == added.user {
			sameUser = append(sameUser, other)
		}
	}
	if len(sameUser) >= limit.SessionsPerUser {
		oldest := slices.MinFunc(sameUser, func(a, b *session) int { return a.expires.Compare(b.expires) })
		delete(s.byID, oldest.id)
	}
	s.byID[added.id] = added
	return secret
}

func (s *sessions) find(secret string, now time.Time) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.byID[login.DigestOf(secret)]; found != nil && now.Before(found.expires) {
		return found
	}
	return nil
}

func (s *sessions) end(ended *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, ended.id)
}

// useLink reports whether a sign-in link is fresh and unused, and marks it as used.
// A link issued before this process started is refused, since an earlier process may have accepted it.
func (s *sessions) useLink(signature []byte, issued, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.usedLinks, func(_ string, expires time.Time) bool { return now.After(expires) })
	_, used := s.usedLinks[string(signature)]
	if used || issued.Before(s.started) || now.Sub(issued).Abs() >= limit.SignInTimeout {
		return false
	}
	s.usedLinks[string(signature)] = issued.Add(limit.SignInTimeout)
	return true
}

// sessionOf returns nil for someone who is not signed in.
func (c *console) sessionOf(r *http.Request) *session {
	found := c.sessions.find(c.cookie(r, sessionCookie), time.Now())
	if found == nil {
		return nil
	}
	if found.token != "" && !login.Holds(c.config.Dir, found.user, found.token) {
		return nil
	}
	return found
}
