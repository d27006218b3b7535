package helpdesk

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func init() { Kinds["chatwoot"] = func(s Settings) Desk { return chatwoot{s} } }

// chatwoot is an agent bot. A conversation is the bot's while its status is pending.
type chatwoot struct{ Settings }

type chatwootConversation struct {
	ID      uint64
	Status  string
	Channel string
	Meta    struct {
		HMACVerified bool `json:"hmac_verified"`
		Sender       struct {
			ID         uint64
			Identifier string
		}
	}
	// Session is the widget's, in the browser that began the conversation.
	Session struct {
		SourceID     string `json:"source_id"`
		ContactID    uint64 `json:"contact_id"`
		HMACVerified bool   `json:"hmac_verified"`
	} `json:"contact_inbox"`
	// A visitor can set an attribute to any JSON.
	Attributes struct {
		Token any `json:"interlock_token"`
	} `json:"custom_attributes"`
	Messages []struct {
		ID        uint64
		AccountID uint64 `json:"account_id"`
	}
}

type chatwootMessage struct {
	ID      uint64
	Content string
	Type    string `json:"message_type"`
	Private bool
	Account struct{ ID uint64 }
	Sender  struct {
		ID                      uint64
		Type, Email, Identifier string
	}
	Attributes struct {
		Email struct {
			Subject   string
			AutoReply bool `json:"auto_reply"`
		}
	} `json:"content_attributes"`
	Conversation chatwootConversation
}

func (c chatwoot) Read(header http.Header, body []byte) (Event, error) {
	if !c.signed(header, body) {
		return Event{}, ErrUnsigned
	}
	var about struct{ Event string }
	if err := json.Unmarshal(body, &about); err != nil {
		return Event{}, err
	}
	switch about.Event {
	case "message_created":
		return c.readMessage(body)
	case "conversation_opened", "conversation_resolved", "conversation_status_changed":
		return c.readStatus(body)
	default:
		return Event{}, nil
	}
}

func (c chatwoot) signed(header http.Header, body []byte) bool {
	timestamp := header.Get("X-Chatwoot-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > limit.SignatureAge {
		return false
	}
	return slices.ContainsFunc(c.Secrets, func(secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(timestamp + "."))
		mac.Write(body)
		return hmac.Equal([]byte(header.Get("X-Chatwoot-Signature")), fmt.Appendf(nil, "sha256=%x", mac.Sum(nil)))
	})
}

func (c chatwoot) readMessage(body []byte) (Event, error) {
	var m chatwootMessage
	if err := json.Unmarshal(body, &m); err != nil {
		return Event{}, err
	}
	e, err := c.event(m.Conversation, m.Account.ID, m.ID)
	switch {
	case err != nil || m.Private:
	case m.Type == "incoming":
		e.Author, e.Ticket = Customer, &pb.Ticket{Subject: m.Attributes.Email.Subject, Body: m.Content}
		e.Ticket.Requester, e.Proof = c.identify(m)
		if m.Attributes.Email.AutoReply {
			e.Ticket.Headers = map[string]string{"Auto-Submitted": "auto-replied"}
		}
	case m.Type == "outgoing" && m.Sender.Type == "user":
		e.Author, e.Ticket = Agent, &pb.Ticket{}
	}
	return e, err
}

func (c chatwoot) readStatus(body []byte) (Event, error) {
	var conversation chatwootConversation
	if err := json.Unmarshal(body, &conversation); err != nil || len(conversation.Messages) == 0 {
		return Event{}, err
	}
	latest := conversation.Messages[len(conversation.Messages)-1]
	return c.event(conversation, latest.AccountID, latest.ID)
}

func (c chatwoot) event(conversation chatwootConversation, account, message uint64) (Event, error) {
	if account != c.Account { // one bot, with one secret, can serve several
		return Event{}, fmt.Errorf("the webhook is about the account %d, which is not this tenant's", account)
	}
	if conversation.ID == 0 || message == 0 {
		return Event{}, errors.New("the webhook lacks the id of its message or conversation")
	}
	return Event{Conversation: strconv.FormatUint(conversation.ID, 10), Position: message, WithPeople: conversation.Status != "pending"}, nil
}

// Chatwoot runs each outgoing message as a Liquid template, shows it as Markdown, and notifies whom a note mentions.
// Invisible word joiners break that markup up. A reply keeps its links, which are the operator's.
var (
	chatwootMarkup = regexp.MustCompile(`\{+[{%]|<*!\[|<*mention:|<[A-Za-z/!?]`)
	chatwootLinks  = regexp.MustCompile(`\][(:]`)
)

func defuse(markup *regexp.Regexp, text string) string {
	const wordJoiner = "\u2060"
	return markup.ReplaceAllStringFunc(text, func(match string) string { return strings.Join(strings.Split(match, ""), wordJoiner) })
}

func (c chatwoot) Reply(ctx context.Context, conversation, text string) error {
	_, err := c.write(ctx, conversation, text, false)
	return err
}

func (c chatwoot) Note(ctx context.Context, conversation, text string) (uint64, error) {
	answer, err := c.write(ctx, conversation, defuse(chatwootLinks, text), true)
	var created struct{ ID uint64 }
	_ = json.Unmarshal(answer, &created) // without it, the note's echo tells the position
	return created.ID, err
}

func (c chatwoot) write(ctx context.Context, conversation, text string, private bool) ([]byte, error) {
	return c.post(ctx, conversation, "messages", map[string]any{"content": defuse(chatwootMarkup, text), "message_type": "outgoing", "private": private})
}

func (c chatwoot) HandOff(ctx context.Context, conversation string) error {
	_, err := c.post(ctx, conversation, "toggle_status", map[string]any{"status": "open"})
	return err
}

func (c chatwoot) Assign(ctx context.Context, conversation string, team uint64) error {
	_, err := c.post(ctx, conversation, "assignments", map[string]any{"team_id": team})
	return err
}

func (c chatwoot) post(ctx context.Context, conversation, action string, fields map[string]any) ([]byte, error) {
	body, _ := json.Marshal(fields) // they are texts, numbers and booleans
	address := fmt.Sprintf("%s/api/v1/accounts/%d/conversations/%s/%s", strings.TrimSuffix(c.URL, "/"), c.Account, url.PathEscape(conversation), action)
	return Post(ctx, address, http.Header{"api_access_token": {c.Token}}, body)
}
