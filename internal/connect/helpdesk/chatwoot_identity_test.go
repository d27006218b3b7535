package helpdesk

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

type object = map[string]any

var newSecret, oldSecret = strings.Repeat("n", 64), strings.Repeat("o", 32)

// token returns a good token for c1 in the session s1, but for some changes to its claims.
func token(t *testing.T, algorithm jose.SignatureAlgorithm, secret string, changes object) string {
	t.Helper()
	claims := object{"sub": "c1", "source_id": "s1", "exp": in(10 * time.Minute)}
	maps.Copy(claims, changes)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: []byte(secret)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	text, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func read(t *testing.T, s Settings, sender, conversation object) Event {
	t.Helper()
	conversation["id"] = 42
	body, err := json.Marshal(object{"id": 9001, "message_type": "incoming", "sender": sender, "conversation": conversation})
	if err != nil {
		t.Fatal(err)
	}
	e, err := chatwoot{s}.readMessage(body)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestChatwootVerifiesOnlyAFreshTokenOfTheSession(t *testing.T) {
	with := func(changes object) string { return token(t, jose.HS256, newSecret, changes) }
	good := with(nil)
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(good, ".")[1] + "."
	for name, c := range map[string]struct {
		token        any
		conversation object
		refusal      error
	}{
		"good":                  {token: good},
		"an older secret":       {token: token(t, jose.HS256, oldSecret, nil)},
		"the longest life":      {token: with(object{"exp": in(time.Hour)})},
		"a slow clock":          {token: with(object{"exp": in(-10 * time.Second)})},
		"another secret":        {token: token(t, jose.HS256, strings.Repeat("x", 32), nil), refusal: errTokenForged},
		"another algorithm":     {token: token(t, jose.HS512, newSecret, nil), refusal: errTokenMalformed},
		"no signature":          {token: unsigned, refusal: errTokenMalformed},
		"no text":               {token: object{"sub": "c1"}, refusal: errTokenMalformed},
		"a number as customer":  {token: with(object{"sub": 1}), refusal: errTokenForged},
		"no customer":           {token: with(object{"sub": ""}), refusal: errTokenClaims},
		"no expiry":             {token: with(object{"exp": nil}), refusal: errTokenClaims},
		"no session, like ours": {with(object{"source_id": nil}), object{"contact_inbox": nil}, errTokenClaims},
		"another session":       {token: with(object{"source_id": "s2"}), refusal: errTokenSession},
		"expired":               {token: with(object{"exp": in(-2 * time.Minute)}), refusal: errTokenTime},
		"not valid yet":         {token: with(object{"nbf": in(5 * time.Minute)}), refusal: errTokenTime},
		"long-lived":            {token: with(object{"exp": in(2 * time.Hour)}), refusal: errTokenLife},
		"an API inbox":          {good, object{"channel": "Channel::Api"}, errNotWidget},
		"a validated session":   {good, object{"meta": object{"hmac_verified": true}}, errSharedSession},
	} {
		conversation := object{"channel": "Channel::WebWidget", "contact_inbox": object{"source_id": "s1"}, "custom_attributes": object{"interlock_token": c.token}}
		maps.Copy(conversation, c.conversation)
		e := read(t, Settings{IdentitySecrets: []string{newSecret, oldSecret}}, object{"id": 55, "identifier": "c2"}, conversation)
		want := ""
		if c.refusal == nil {
			want = "id:c1"
		}
		if got := e.Ticket.Requester.Identity(); got != want || !errors.Is(e.Proof.Refusal, c.refusal) || e.Proof.Transferable {
			t.Errorf("%s: got %q and %+v, want %q and %v", name, got, e.Proof, want, c.refusal)
		}
	}
}

func TestChatwootsFlagVerifiesOnlyTheConversationsContact(t *testing.T) {
	contact := object{"id": 55, "identifier": "c1", "email": "bob@example.com"}
	for name, c := range map[string]struct {
		trusted, flag   bool
		sender, session object
		want            string
	}{
		"the contact":               {true, true, contact, object{"contact_id": 55}, "id:c1"},
		"no trust in the flag":      {false, true, contact, nil, ""},
		"no flag":                   {true, false, contact, nil, ""},
		"another contact's session": {true, true, contact, object{"contact_id": 56}, ""},
		"another contact":           {true, true, object{"id": 56, "identifier": "c1"}, nil, ""},
		"another identifier":        {true, true, object{"id": 55, "identifier": "c2"}, nil, ""},
		"an agent":                  {true, true, object{"id": 55, "identifier": "c1", "type": "user"}, nil, ""},
		"no identifier":             {true, true, object{"id": 55, "identifier": nil, "email": "ana@example.com"}, nil, ""},
		"no sender":                 {true, true, nil, nil, ""},
	} {
		conversation := object{"contact_inbox": c.session, "meta": object{"hmac_verified": c.flag, "sender": contact}}
		e := read(t, Settings{TrustSignIn: c.trusted}, c.sender, conversation)
		if got := e.Ticket.Requester.Identity(); got != c.want || e.Proof.Transferable != (c.want != "") {
			t.Errorf("%s: got %q and %+v, want %q", name, got, e.Proof, c.want)
		}
	}
}

func TestTheManualsTokenIsAccepted(t *testing.T) {
	// From the function in docs/channels.md, run with PyJWT 2.15.1 at madeAt.
	const madeAt, fromPyJWT = 1798581280, "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiI3Iiwic291cmNlX2lkIjoiczEiLCJleHAiOjE3OTg1ODIxODB9." +
		"SFmhrxJkdKdvg56Z_ka_JyD-1iUN_SRTwOWd-IfmPkE"
	if id, err := verifyToken(fromPyJWT, []string{oldSecret}, "s1", time.Unix(madeAt, 0)); id != "7" || err != nil {
		t.Errorf("got %q and %v, want the customer 7", id, err)
	}
}
