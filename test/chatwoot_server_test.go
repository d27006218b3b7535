package test

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/test/harness"
)

const (
	chatwootSecret, chatwootToken = "the bot's secret", "the-bots-token"
	identitySecret                = "what the shop signs its customers' tokens with"
)

type object = map[string]any

// A chatwoot stands in for one account, as Chatwoot's source and documentation describe it.
type chatwoot struct {
	*httptest.Server
	account int
	// bot returns the address of the bot's webhooks.
	bot func() string

	mu     sync.Mutex
	lastID int
	chats  map[string]*visit
}

// A visit is one conversation. Its fields are behind the account's lock.
type visit struct {
	*chatwoot
	id      int
	contact object
	// session is the widget's source_id, and validated its hmac_verified.
	session   string
	validated bool
	// attributes are the conversation's, which the page sets.
	attributes object

	status         string
	team           int
	replies, notes []string
	// onReply, if set, comes between a reply and its answer. It calls store if the reply is to count.
	onReply func(w http.ResponseWriter, r *http.Request, store func())
}

func newChatwoot(t *testing.T, account int, bot func() string) *chatwoot {
	c := &chatwoot{account: account, bot: bot, lastID: 9000, chats: map[string]*visit{}}
	mux := http.NewServeMux()
	mux.HandleFunc(fmt.Sprintf("POST /api/v1/accounts/%d/conversations/{id}/{action}", account), c.serve)
	c.Server = httptest.NewServer(mux)
	t.Cleanup(c.Close)
	return c
}

func (c *chatwoot) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// start opens a conversation in the widget, for a visitor whom the site has signed in with a token, unless the identifier is empty.
func (c *chatwoot) start(identifier string) (started *visit) {
	c.locked(func() {
		started = &visit{chatwoot: c, id: len(c.chats) + 1, status: "pending", session: rand.Text(), attributes: object{}}
		started.contact = object{"id": 55, "name": "Visitor", "email": "ana@example.com", "identifier": identifier}
		c.chats[strconv.Itoa(started.id)] = started
	})
	if identifier != "" {
		started.setToken(identityToken(identifier, started.session, 10*time.Minute))
	}
	return started
}

// startValidated opens one for a visitor who has passed Chatwoot's own identity validation instead.
func (c *chatwoot) startValidated(identifier string) *visit {
	started := c.start("")
	c.locked(func() { started.validated, started.contact["identifier"] = true, identifier })
	return started
}

// identityToken is made without a library, so that it shares no mistake with the one that verifies it.
func identityToken(customer, session string, life time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":%q,"source_id":%q,"exp":%d}`, customer, session, time.Now().Add(life).Unix())
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	mac := hmac.New(sha256.New, []byte(identitySecret))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func (ch *visit) setToken(token string) {
	ch.locked(func() { ch.attributes = object{"interlock_token": token} })
}

// mergeInto is what typing another contact's address does: the session and its flag stay, and the contact changes.
func (ch *visit) mergeInto(identifier string) {
	ch.locked(func() {
		ch.contact = object{"id": 56, "name": "Another", "email": "bob@example.com", "identifier": identifier}
	})
}

var liquid = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)

func (c *chatwoot) serve(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Content, Status string
		Private         bool
		TeamID          int `json:"team_id"`
	}
	var ch *visit
	var onReply func(http.ResponseWriter, *http.Request, func())
	c.locked(func() {
		if ch = c.chats[r.PathValue("id")]; ch != nil {
			onReply = ch.onReply
		}
	})
	store := func() {
		content := liquid.ReplaceAllString(call.Content, "RENDERED")
		echo := ch.message("outgoing", call.Private, object{"id": 1, "type": "agent_bot"}, content)
		c.locked(func() {
			if call.Private {
				ch.notes = append(ch.notes, content)
			} else {
				ch.replies = append(ch.replies, content)
			}
		})
		go c.notify(echo, chatwootSecret, time.Now())
		if call.Private || onReply == nil {
			_ = json.NewEncoder(w).Encode(object{"id": echo["id"]})
		}
	}
	switch action := r.PathValue("action"); {
	case r.Header.Get("api_access_token") != chatwootToken:
		w.WriteHeader(http.StatusUnauthorized)
	case ch == nil || json.NewDecoder(r.Body).Decode(&call) != nil:
		w.WriteHeader(http.StatusNotFound)
	case action == "messages" && !call.Private && onReply != nil:
		onReply(w, r, store)
	case action == "messages":
		store()
	case action == "toggle_status":
		ch.set(call.Status)
	case action == "assignments":
		c.locked(func() { ch.team = call.TeamID })
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
}

// notify sends a webhook once, and returns the status of its answer, or 0.
func (c *chatwoot) notify(payload object, secret string, at time.Time) int {
	body, _ := json.Marshal(payload)
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	request, _ := http.NewRequest(http.MethodPost, c.bot(), strings.NewReader(string(body)))
	request.Header.Set("X-Chatwoot-Timestamp", fmt.Sprint(at.Unix()))
	request.Header.Set("X-Chatwoot-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (c *chatwoot) deliver(t *testing.T, payload object) object {
	t.Helper()
	if status := c.notify(payload, chatwootSecret, time.Now()); status != http.StatusAccepted {
		t.Fatalf("the bot answered a webhook with %d", status)
	}
	return payload
}

// message creates a message, and returns its webhook.
func (ch *visit) message(kind string, private bool, sender object, content any) (payload object) {
	ch.locked(func() {
		ch.lastID++
		payload = object{
			"event": "message_created", "id": ch.lastID, "content": content, "content_type": "text", "message_type": kind, "private": private,
			"created_at": time.Now(), "content_attributes": object{}, "account": object{"id": ch.account}, "sender": sender,
			"conversation": object{
				"id": ch.id, "status": ch.status, "channel": "Channel::WebWidget", "custom_attributes": ch.attributes,
				"contact_inbox": object{"contact_id": ch.contact["id"], "source_id": ch.session, "hmac_verified": ch.validated},
				"meta":          object{"sender": ch.contact, "assignee": nil, "hmac_verified": ch.validated},
			},
		}
	})
	return payload
}

func (ch *visit) incoming(content any) object {
	return ch.message("incoming", false, ch.contact, content)
}

func (ch *visit) customerWrites(t *testing.T, content any) object {
	t.Helper()
	return ch.deliver(t, ch.incoming(content))
}

func (ch *visit) agentWrites(t *testing.T, private bool) {
	t.Helper()
	ch.deliver(t, ch.message("outgoing", private, object{"id": 7, "type": "user"}, "Let me look."))
}

func (ch *visit) set(status string) { ch.locked(func() { ch.status = status }) }

func (ch *visit) answerRepliesWith(f func(w http.ResponseWriter, r *http.Request, store func())) {
	ch.locked(func() { ch.onReply = f })
}

// ticketID returns Interlock's name for the message in a webhook.
func (ch *visit) ticketID(payload object) string {
	return fmt.Sprintf("chatwoot-%d-%d", ch.account, payload["id"])
}

// awaitNote returns the first private note that holds a phrase.
func (ch *visit) awaitNote(t *testing.T, phrase string) (note string) {
	t.Helper()
	harness.Await(t, "a note with "+phrase, func() bool {
		ch.locked(func() {
			if i := slices.IndexFunc(ch.notes, func(n string) bool { return strings.Contains(n, phrase) }); i >= 0 {
				note = ch.notes[i]
			}
		})
		return note != ""
	})
	return note
}

// is waits for a status and for as many replies as there are phrases. Each must hold its own, and there must be no more.
func (ch *visit) is(t *testing.T, status string, phrases ...string) {
	t.Helper()
	var replies []string
	harness.Await(t, fmt.Sprintf("a conversation that is %s, with the replies %q", status, phrases), func() (done bool) {
		ch.locked(func() {
			replies, done = slices.Clone(ch.replies), ch.status == status && len(ch.replies) >= len(phrases)
		})
		return done
	})
	if !slices.EqualFunc(replies, phrases, strings.Contains) {
		t.Fatalf("the customer got %q, want %q", replies, phrases)
	}
}
