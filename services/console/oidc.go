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
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const callbackPath = "/signin/oidc/callback"

// A provider is the OpenID Connect server that authenticates users.
//
// An attempt to sign in is stored only in its browser's cookie. The attempt's state, nonce and PKCE verifier are derived
// from that cookie under a key of this process, so a stranger who starts many attempts uses no memory here.
type provider struct {
	issuer string
	client oauth2.Config
	key    []byte
	// discovered is set at the first use, so that a provider which is down doesn't keep the console from starting.
	discovered atomic.Pointer[oidc.Provider]
}

// newProvider returns nil if OIDC is not configured.
func newProvider(folder *compiled.Folder, base *url.URL) (*provider, error) {
	configured := folder.Console.OIDC
	if configured == nil {
		return nil, nil
	}
	client := oauth2.Config{
		ClientID:    configured.ClientID,
		RedirectURL: base.String() + callbackPath,
		Scopes:      []string{oidc.ScopeOpenID, "email"},
	}
	if configured.ClientSecret != "" {
		secret, err := configured.ClientSecret.Resolve(folder.Dir)
		if err != nil {
			return nil, fmt.Errorf("reading console.oidc.client_secret: %w", err)
		}
		client.ClientSecret = secret
	}
	return &provider{issuer: configured.Issuer, client: client, key: []byte(rand.Text())}, nil
}

// discover returns what the provider publishes about itself, and a client for its endpoints.
func (p *provider) discover(ctx context.Context) (*oidc.Provider, oauth2.Config, error) {
	discovered := p.discovered.Load()
	if discovered == nil {
		var err error
		if discovered, err = oidc.NewProvider(ctx, p.issuer); err != nil {
			return nil, oauth2.Config{}, fmt.Errorf("fetching the provider's configuration: %w", err)
		}
		p.discovered.Store(discovered)
	}
	client := p.client
	client.Endpoint = discovered.Endpoint()
	return discovered, client, nil
}

// derive returns an attempt's state, nonce or verifier, which nobody without this process's key can compute.
func (p *provider) derive(purpose, attempt string) string {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(purpose + " " + attempt))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// startOIDC sends the browser to the provider.
func (c *console) startOIDC(w http.ResponseWriter, r *http.Request) {
	_, client, err := c.provider.discover(oidc.ClientContext(r.Context(), c.outbound))
	if err != nil {
		slog.Error("reaching the OIDC provider", "error", err)
		c.renderSignIn(w, r, http.StatusBadGateway, "The sign-in provider can't be reached. A token or a link still works.")
		return
	}
	attempt := url.Values{
		"id":   {rand.Text()},
		"at":   {strconv.FormatInt(time.Now().Unix(), 10)},
		"next": {localPath(r.FormValue("next"))},
	}.Encode()
	c.setCookie(w, providerCookie, attempt, limit.SignInTimeout)
	target := client.AuthCodeURL(
		c.provider.derive("state", attempt),
		oidc.Nonce(c.provider.derive("nonce", attempt)),
		oauth2.S256ChallengeOption(c.provider.derive("verifier", attempt)),
	)
	http.Redirect(w, r, target, http.StatusSeeOther)
}

// finishOIDC signs in a browser that returns from the provider.
func (c *console) finishOIDC(w http.ResponseWriter, r *http.Request) {
	attempt := c.cookie(r, providerCookie)
	c.setCookie(w, providerCookie, "", -time.Second)
	who, err := c.provider.identify(oidc.ClientContext(r.Context(), c.outbound), attempt, r.URL.Query())
	if err != nil {
		slog.Warn("refused a sign-in", "method", "oidc", "error", err)
		c.renderSignIn(w, r, http.StatusUnauthorized, "Single sign-on failed. Try again.")
		return
	}
	user, ok := who.matchUser(c.config.Users)
	if !ok {
		slog.Warn("refused a sign-in", "method", "oidc", "subject", who.Subject, "email", who.Email, "email_verified", who.EmailVerified)
		const problem = "Your provider knows you, but not as one of this console's users. Ask an operator to add you."
		c.renderSignIn(w, r, http.StatusForbidden, problem)
		return
	}
	fields, _ := url.ParseQuery(attempt) // identify has shown that startOIDC wrote this cookie
	c.startSession(w, r, &session{user: user}, "oidc", fields.Get("next"))
}

// An identity is what a provider says of someone.
type identity struct {
	Subject string `json:"sub"`
	Email   string `json:"email"`
	// EmailVerified is a string at some providers.
	EmailVerified any `json:"email_verified"`
}

// identify checks the provider's answer to an attempt, and returns who signed in.
func (p *provider) identify(ctx context.Context, attempt string, answer url.Values) (identity, error) {
	fields, _ := url.ParseQuery(attempt)
	startedAt, _ := strconv.ParseInt(fields.Get("at"), 10, 64) // a malformed time is 0, which has expired
	stateMatches := hmac.Equal([]byte(answer.Get("state")), []byte(p.derive("state", attempt)))
	if !stateMatches || time.Since(time.Unix(startedAt, 0)) > limit.SignInTimeout {
		return identity{}, errors.New("this browser did not start the sign-in, or did so too long ago")
	}
	if answer.Has("error") {
		return identity{}, fmt.Errorf("the provider said %.100q", answer.Get("error"))
	}
	discovered, client, err := p.discover(ctx)
	if err != nil {
		return identity{}, err
	}
	tokens, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(p.derive("verifier", attempt)))
	if err != nil {
		return identity{}, fmt.Errorf("exchanging the code for tokens: %w", err)
	}
	rawToken, _ := tokens.Extra("id_token").(string)
	token, err := discovered.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, rawToken)
	if err != nil {
		return identity{}, fmt.Errorf("verifying the ID token: %w", err)
	}
	if token.Nonce != p.derive("nonce", attempt) {
		return identity{}, errors.New("the ID token is for another sign-in")
	}
	var who identity
	if err := token.Claims(&who); err != nil {
		return identity{}, fmt.Errorf("reading the ID token: %w", err)
	}
	return who, nil
}

// matchUser returns the user who has the identity, if there is exactly one.
func (who identity) matchUser(users settings.Users) (name string, ok bool) {
	var matches []string
	for name, user := range users {
		if who.matches(user.Subject, user.Email) {
			matches = append(matches, name)
		}
	}
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

// matches compares the identity with a user's subject and e-mail address. A user with a subject is never matched by e-mail.
func (who identity) matches(subject, email string) bool {
	if subject != "" {
		return subject == who.Subject
	}
	verified := who.EmailVerified == true || who.EmailVerified == "true"
	// Compare the lengths too, because EqualFold takes the Kelvin sign, which is longer, for a k.
	sameEmail := email != "" && len(email) == len(who.Email) && strings.EqualFold(email, who.Email)
	return verified && sameEmail
}
