// Package intake decides whether a ticket system's message is a valid ticket.
package intake

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Parse returns a normalised ticket. With a Stop, only its ids are set, and only if they are usable.
func Parse(data []byte, protobuf bool) (*pb.Ticket, *outcome.Stop) {
	t := &pb.Ticket{}
	var stop *outcome.Stop
	if !protobuf {
		stop = fromJSON(data, t)
	} else if err := proto.Unmarshal(data, t); err != nil {
		stop = outcome.Stopf(outcome.Malformed, "it is not an interlock.v1.Ticket with text in UTF-8")
	}
	if stop == nil {
		normalise(t)
		stop = validate(t)
	}
	if stop != nil {
		return &pb.Ticket{Id: ifUsable(t.Id), ConversationId: ifUsable(t.ConversationId)}, stop
	}
	return t, nil
}

// Ignore returns the outcome of a valid ticket that no customer wrote, and otherwise nil.
func Ignore(t *pb.Ticket) *pb.Outcome {
	if t.FromAgent {
		return outcome.New(outcome.Ignored, outcome.AgentReply)
	}
	if why, automated := mailtext.Automated(t.Headers); automated {
		return outcome.Stopf(outcome.Automated, "%s", why).Outcome(outcome.Ignored)
	}
	return nil
}

// Digest tells a ticket that was sent again from another under the same id.
func Digest(t *pb.Ticket) []byte {
	r := t.Requester
	content := []string{t.ConversationId, t.Subject, mailtext.BodyOf(t).Joined(), r.Id, r.Email, r.Phone, r.Verified}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", content))
	return sum[:]
}

// UntrustedInput returns what the customer wrote in a ticket, in the form that the extractor reads.
func UntrustedInput(t *pb.Ticket) *pb.UntrustedInput {
	return &pb.UntrustedInput{Subject: t.Subject, Body: t.Body, HtmlPart: t.HtmlPart, Language: t.Language}
}

// A name is a JSON string, or a number as ticket systems often have for ids.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*n = name(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

func fromJSON(data []byte, t *pb.Ticket) *outcome.Stop {
	var j struct {
		ID             name `json:"id"`
		ConversationID name `json:"conversation_id"`
		Requester      struct {
			ID       name   `json:"id"`
			Email    string `json:"email"`
			Phone    name   `json:"phone"`
			Verified any    `json:"verified"`
		} `json:"requester"`
		Subject   string            `json:"subject"`
		Body      string            `json:"body"`
		HTMLPart  string            `json:"html_part"`
		Language  string            `json:"language"`
		CreatedAt string            `json:"created_at"`
		Headers   map[string]string `json:"headers"`
		FromAgent bool              `json:"from_agent"`
		HandBack  bool              `json:"hand_back"`
	}
	err := json.Unmarshal(data, &j)
	t.Id, t.ConversationId = string(j.ID), string(j.ConversationID)
	t.Subject, t.Body, t.Language, t.Headers = j.Subject, j.Body, j.Language, j.Headers
	t.HtmlPart = j.HTMLPart
	t.FromAgent, t.HandBack = j.FromAgent, j.HandBack
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return outcome.Stopf(outcome.Malformed, "%s can't be a JSON %s", wrong.Field, wrong.Value)
	} else if ok {
		return outcome.Stopf(outcome.Malformed, "a ticket is one JSON object")
	} else if err != nil {
		return outcome.Stopf(outcome.Malformed, "broken JSON: %v", err)
	}
	verified, named := j.Requester.Verified.(string)
	if !named && j.Requester.Verified != nil && j.Requester.Verified != false {
		return outcome.Stopf(outcome.Malformed, verifiedRule)
	}
	t.Requester = &pb.Requester{Id: string(j.Requester.ID), Email: j.Requester.Email, Phone: string(j.Requester.Phone), Verified: verified}
	if j.CreatedAt != "" {
		at, err := time.Parse(time.RFC3339, j.CreatedAt)
		if err != nil {
			return outcome.Stopf(outcome.Malformed, "created_at must be a time such as 2026-01-31T09:00:00Z")
		}
		t.CreatedAt = timestamppb.New(at)
	}
	return nil
}

const verifiedRule = `requester.verified must be "id", "email" or "phone", and that field must be set`

func normalise(t *pb.Ticket) {
	t.Subject = strings.ReplaceAll(t.Subject, "\x00", "")
	body := mailtext.BodyOf(t).WithoutNULs()
	t.Body, t.HtmlPart = body.Text, body.HTML
	r := t.GetRequester()
	t.Requester = &pb.Requester{Id: r.GetId(), Phone: r.GetPhone(), Verified: r.GetVerified()}
	t.Requester.Email = FoldEmail(r.GetEmail())
}

// FoldEmail spells an address as tickets have it.
// Only ASCII is folded: Unicode's rules would turn the Kelvin sign into another customer's k.
func FoldEmail(address string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, strings.Trim(address, " "))
}

func validate(t *pb.Ticket) *outcome.Stop {
	r := t.Requester
	for _, field := range []struct{ name, text string }{
		{"id", t.Id}, {"conversation_id", t.ConversationId}, {"language", t.Language},
		{"requester.id", r.Id}, {"requester.email", r.Email}, {"requester.phone", r.Phone},
	} {
		if len(field.text) > limit.NameBytes {
			return outcome.Stopf(outcome.TooLarge, "%s is over %d bytes", field.name, limit.NameBytes)
		} else if ifUsable(field.text) != field.text {
			return outcome.Stopf(outcome.Malformed, "%s holds a control character or is not UTF-8", field.name)
		}
	}
	switch _, proven := r.Proven(); {
	case strings.TrimSpace(t.Id) == "":
		return &outcome.Stop{Reason: outcome.MissingID}
	case len(mailtext.BodyOf(t).Joined()) > limit.BodyBytes:
		return outcome.Stopf(outcome.TooLarge, "the body is over %d KiB", limit.BodyBytes>>10)
	case len(t.Subject) > limit.SubjectBytes:
		return outcome.Stopf(outcome.TooLarge, "the subject is over %d KiB", limit.SubjectBytes>>10)
	case t.FromAgent && t.ConversationId == "":
		return outcome.Stopf(outcome.Malformed, "an agent's reply needs the conversation_id that it takes")
	case strings.TrimSpace(t.Body+t.HtmlPart) == "" && !t.FromAgent:
		return &outcome.Stop{Reason: outcome.MissingBody}
	case r.Verified != "" && proven == "":
		return outcome.Stopf(outcome.Malformed, verifiedRule)
	case t.CreatedAt != nil && !t.CreatedAt.IsValid():
		return outcome.Stopf(outcome.Malformed, "created_at is out of range")
	}
	return nil
}

// ifUsable returns a name unless it is unfit to identify anything. A name is never
// repaired, since two that differ must not become one.
func ifUsable(name string) string {
	if len(name) > limit.NameBytes || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }) {
		return ""
	}
	return name
}
