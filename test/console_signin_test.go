package test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func signedOut(t *testing.T, v *harness.Visitor) {
	t.Helper()
	if p := v.Get(t, "/t/acme/tickets"); p.Path != "/signin" {
		t.Errorf("the visitor reached %s", p.Path)
	}
}

func (s *staffedShop) testLinks(t *testing.T) {
	_, secret, _ := strings.Cut(s.Link(t, "sam"), "#")
	first, second := s.Stranger(t), s.Stranger(t)
	first.Get(t, "/signin?token="+secret).Is(t, http.StatusOK)
	signedOut(t, first)
	first.Post(t, "/signin", "token", secret, "next", "/t/acme/skills").Is(t, http.StatusOK, "sam supervisor", "What answers each intent")
	second.Post(t, "/signin", "token", secret).Is(t, http.StatusUnauthorized)
	signedOut(t, second)

	copied := first.Clone(t)
	copied.Get(t, "/t/acme/").Is(t, http.StatusOK, "Overview")
	first.Post(t, "/signout")
	signedOut(t, copied)
}

func (s *staffedShop) testTokens(t *testing.T) {
	token := strings.TrimSpace(s.Run(t, "users", "token", "vera").Stdout)
	digest := strings.TrimSpace(s.Read(t, "secrets/tokens/vera.digest"))
	v := s.Stranger(t)
	for _, wrong := range []string{"", token + "A", digest} {
		v.Post(t, "/signin", "token", wrong).Is(t, http.StatusUnauthorized)
	}
	v.Post(t, "/signin", "token", token, "next", "/\\"+strings.TrimPrefix(s.provider.url, "http://")).Is(t, http.StatusOK, "vera viewer", "Outcomes over time")
	harness.Lacks(t, digest+s.up.Logs(), token)
	harness.Contains(t, s.Run(t, "users", "list").Stdout, "viewer of acme", "issued")

	s.Run(t, "users", "revoke", "vera")
	signedOut(t, v)
	v.Post(t, "/signin", "token", token).Is(t, http.StatusUnauthorized)
}

func (s *staffedShop) testOIDC(t *testing.T) {
	type claims = map[string]any
	for name, c := range map[string]struct {
		vouching
		status int
		user   string
	}{
		"a verified e-mail":          {vouching{}, http.StatusOK, "sam supervisor"},
		"a subject":                  {vouching{claims: claims{"sub": "vera-1", "email": nil}}, http.StatusOK, "vera viewer"},
		"an unverified e-mail":       {vouching{claims: claims{"email_verified": false}}, http.StatusForbidden, ""},
		"the e-mail of a subject":    {vouching{claims: claims{"email": "vera@example.com"}}, http.StatusForbidden, ""},
		"an e-mail that folds alike": {vouching{claims: claims{"email": "ſam@example.com"}}, http.StatusForbidden, ""},
		"no identity":                {vouching{claims: claims{"sub": "", "email": ""}}, http.StatusForbidden, ""},
		"two users at once":          {vouching{claims: claims{"sub": "vera-1"}}, http.StatusForbidden, ""},
		"another state":              {vouching{state: "x"}, http.StatusUnauthorized, ""},
		"another nonce":              {vouching{claims: claims{"nonce": "x"}}, http.StatusUnauthorized, ""},
		"another client":             {vouching{claims: claims{"aud": "x"}}, http.StatusUnauthorized, ""},
		"another key":                {vouching{key: newKey(t)}, http.StatusUnauthorized, ""},
		"an expired token":           {vouching{claims: claims{"exp": 1}}, http.StatusUnauthorized, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s.provider.will(c.vouching)
			v := s.Stranger(t)
			if p := v.Get(t, "/signin/oidc?next=/t/acme/skills").Is(t, c.status, c.user); c.user == "" {
				signedOut(t, v)
			} else if p.Path != "/t/acme/skills" {
				t.Errorf("the sign-in ended at %s", p.Path)
			}
		})
	}
}
