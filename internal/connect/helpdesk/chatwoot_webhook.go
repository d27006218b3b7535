package helpdesk

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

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
	// Session is the chat widget's session in the browser that began the conversation.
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
	if !c.isSigned(header, body) {
		return Event{}, ErrUnsigned
	}
	var envelope struct{ Event string }
	if err := json.Unmarshal(body, &envelope); err != nil {
		return Event{}, err
	}
	switch envelope.Event {
	case "message_created":
		return c.readMessage(body)
	case "conversation_opened", "conversation_resolved", "conversation_status_changed":
		return c.readStatus(body)
	default:
		return Event{}, nil
	}
}

// isSigned reports whether a webhook is recent and signed with one of the secrets.
func (c chatwoot) isSigned(header http.Header, body []byte) bool {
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
	var message chatwootMessage
	if err := json.Unmarshal(body, &message); err != nil {
		return Event{}, err
	}
	event, err := c.newEvent(message.Conversation, message.Account.ID, message.ID)
	if err != nil {
		return Event{}, err
	}
	if message.Private {
		return event, nil
	}
	switch {
	case message.Type == "incoming":
		event.Author = Customer
		event.Ticket = &pb.Ticket{Subject: message.Attributes.Email.Subject, Body: message.Content}
		event.Ticket.Requester, event.Proof = c.identify(message)
		if message.Attributes.Email.AutoReply {
			event.Ticket.Headers = map[string]string{"Auto-Submitted": "auto-replied"}
		}
	case message.Type == "outgoing" && message.Sender.Type == "user": // Chatwoot calls a human agent a user
		event.Author = Agent
		event.Ticket = &pb.Ticket{}
	}
	return event, nil
}

func (c chatwoot) readStatus(body []byte) (Event, error) {
	var conversation chatwootConversation
	if err := json.Unmarshal(body, &conversation); err != nil {
		return Event{}, err
	}
	if len(conversation.Messages) == 0 {
		return Event{}, nil
	}
	latest := conversation.Messages[len(conversation.Messages)-1]
	return c.newEvent(conversation, latest.AccountID, latest.ID)
}

func (c chatwoot) newEvent(conversation chatwootConversation, accountID, messageID uint64) (Event, error) {
	if accountID != c.Account { // one bot, with one secret, can serve several accounts
		return Event{}, fmt.Errorf("the webhook is about the account %d, which is not this tenant's", accountID)
	}
	if conversation.ID == 0 || messageID == 0 {
		return Event{}, errors.New("the webhook lacks the id of its message or conversation")
	}
	return Event{
		Conversation: strconv.FormatUint(conversation.ID, 10),
		Position:     messageID,
		WithPeople:   conversation.Status != "pending",
	}, nil
}
