package helpdesk

import (
	"errors"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/interlock/interlock/internal/base/limit"
)

// These errors are logged, so none quotes the token.
var (
	errTokenMalformed = errors.New("the token is not a JWT signed with HS256")
	errTokenForged    = errors.New("the token is signed with none of identity_secrets, or a claim has the wrong type")
	errTokenClaims    = errors.New("the token lacks sub, source_id or exp")
	errTokenSession   = errors.New("the token was made for another session of the widget")
	errTokenTime      = errors.New("the token has expired, or is not valid yet")
	errTokenLife      = errors.New("the token expires more than an hour from now")
)

// verifyToken returns the id of the customer whom the shop has signed in to one session of a chat widget.
// A token names its session, so a copy is of no use to anybody else.
func verifyToken(text string, secrets []string, session string, now time.Time) (string, error) {
	token, err := jwt.ParseSigned(text, []jose.SignatureAlgorithm{jose.HS256})
	if err != nil {
		return "", errTokenMalformed
	}
	var claims struct {
		jwt.Claims
		Session string `json:"source_id"`
	}
	// Claims fills in the claims only if the signature is right.
	verifies := func(secret string) bool { return token.Claims([]byte(secret), &claims) == nil }
	if !slices.ContainsFunc(secrets, verifies) {
		return "", errTokenForged
	}
	switch {
	case claims.Subject == "" || claims.Session == "" || claims.Expiry == nil:
		return "", errTokenClaims
	case claims.Session != session:
		return "", errTokenSession
	case claims.ValidateWithLeeway(jwt.Expected{Time: now}, limit.IdentityClockSkew) != nil:
		return "", errTokenTime
	case claims.Expiry.Time().After(now.Add(limit.IdentityTokenLife + limit.IdentityClockSkew)):
		return "", errTokenLife
	}
	return claims.Subject, nil
}
