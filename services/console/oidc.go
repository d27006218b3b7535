package console

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const callbackPath = "/signin/oidc/callback"

// A provider vouches for users by OpenID Connect.
//
// An attempt is held only in its browser's cookie. Its state, nonce and PKCE verifier are derived
// from that under a key of this process, so a stranger who starts many costs no memory.
type provider struct {
	issuer string
	client oauth2.Config
	key    []byte
	// found is set at the first use, so that a provider which is down doesn't keep the console from starting.
	found atomic.Pointer[oidc.Provider]
}

func newProvider(c *console) (_ *provider, err error) {
	settings := c.config.Console.OIDC
	if settings == nil {
		return nil, nil
	}
	p := &provider{issuer: settings.Issuer, key: []byte(rand.Text()), client: oauth2.Config{
		ClientID: settings.ClientID, RedirectURL: c.base.String() + callbackPath, Scopes: []string{oidc.ScopeOpenID, "email"},
	}}
	if settings.ClientSecret != "" {
		p.client.ClientSecret, err = settings.ClientSecret.Resolve(c.config.Dir)
	}
	return p, err
}

func (p *provider) discover(ctx context.Context) (found *oidc.Provider, client oauth2.Config, err error) {
	if found = p.found.Load(); found == nil {
		if found, err = oidc.NewProvider(ctx, p.issuer); err != nil {
			return nil, client, err
		}
		p.found.Store(found)
	}
	client = p.client
	client.Endpoint = found.Endpoint()
	return found, client, nil
}

func (p *provider) derive(purpose, attempt string) string {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(purpose + " " + attempt))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (c *console) leaveForProvider(w http.ResponseWriter, r *http.Request) {
	p := c.provider
	_, client, err := p.discover(oidc.ClientContext(r.Context(), c.outbound))
	if err != nil {
		slog.Error("reaching the OIDC provider", "error", err)
		c.renderSignIn(w, r, http.StatusBadGateway, "The sign-in provider can't be reached. A token or a link still works.")
		return
	}
	attempt := url.Values{"id": {rand.Text()}, "at": {strconv.FormatInt(time.Now().Unix(), 10)}, "next": {localPath(r.FormValue("next"))}}.Encode()
	c.setCookie(w, providerCookie, attempt, limit.SignIn)
	http.Redirect(w, r, client.AuthCodeURL(p.derive("state", attempt),
		oidc.Nonce(p.derive("nonce", attempt)), oauth2.S256ChallengeOption(p.derive("verifier", attempt))), http.StatusSeeOther)
}

func (c *console) returnFromProvider(w http.ResponseWriter, r *http.Request) {
	attempt := c.cookie(r, providerCookie)
	c.setCookie(w, providerCookie, "", -time.Second)
	who, err := c.provider.identify(oidc.ClientContext(r.Context(), c.outbound), attempt, r.URL.Query())
	if err != nil {
		slog.Warn("refused a sign-in", "method", "oidc", "error", err)
		c.renderSignIn(w, r, http.StatusUnauthorized, "Single sign-on failed. Try again.")
		return
	}
	user, ok := who.among(c.config.Users)
	if !ok {
		slog.Warn("refused a sign-in", "method", "oidc", "subject", who.Subject, "email", who.Email, "email_verified", who.EmailVerified)
		c.renderSignIn(w, r, http.StatusForbidden, "Your provider knows you, but not as one of this console's users. Ask an operator to add you.")
		return
	}
	begun, _ := url.ParseQuery(attempt) // the state has proven it ours
	c.admit(w, r, &session{user: user}, "oidc", begun.Get("next"))
}

// An identity is what a provider says of someone.
type identity struct {
	Subject string `json:"sub"`
	Email   string `json:"email"`
	// EmailVerified is a string at some providers.
	EmailVerified any `json:"email_verified"`
}

func (p *provider) identify(ctx context.Context, attempt string, answer url.Values) (who identity, err error) {
	begun, _ := url.ParseQuery(attempt)
	at, _ := strconv.ParseInt(begun.Get("at"), 10, 64) // nonsense is long ago
	if !hmac.Equal([]byte(answer.Get("state")), []byte(p.derive("state", attempt))) || time.Since(time.Unix(at, 0)) > limit.SignIn {
		return who, errors.New("this browser did not start the sign-in, or did so too long ago")
	} else if answer.Has("error") {
		return who, fmt.Errorf("the provider said %.100q", answer.Get("error"))
	}
	found, client, err := p.discover(ctx)
	if err != nil {
		return who, err
	}
	tokens, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(p.derive("verifier", attempt)))
	if err != nil {
		return who, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, raw)
	if err != nil {
		return who, err
	} else if token.Nonce != p.derive("nonce", attempt) {
		return who, errors.New("the ID token is for another sign-in")
	}
	err = token.Claims(&who)
	return who, err
}

// among returns the one user who has the identity. A user with a subject is never matched by e-mail.
func (who identity) among(users settings.Users) (name string, ok bool) {
	verified, matches := who.EmailVerified == true || who.EmailVerified == "true", 0
	for known, user := range users {
		// Unicode's folding would take the Kelvin sign for a k, and that has another length.
		sameEmail := user.Email != "" && len(user.Email) == len(who.Email) && strings.EqualFold(user.Email, who.Email)
		if user.Subject != "" && user.Subject == who.Subject || user.Subject == "" && verified && sameEmail {
			name, matches = known, matches+1
		}
	}
	return name, matches == 1
}
