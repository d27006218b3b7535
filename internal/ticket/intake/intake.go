// Package intake decides whether a ticket system's message is a valid ticket, and puts it in one normal form.
//
// A name is a field that identifies something: an id, an address, a phone number or a language tag.
package intake

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Parse returns a message's ticket in normal form. If the message is invalid, it returns why, and a ticket in which only
// the usable ids are set, so that the rejection can name them.
func Parse(data []byte, protobuf bool) (*pb.Ticket, *outcome.Stop) {
	t := &pb.Ticket{}
	if stop := decode(data, protobuf, t); stop != nil {
		return onlyIDs(t), stop
	}
	normalise(t)
	if stop := validate(t); stop != nil {
		return onlyIDs(t), stop
	}
	return t, nil
}

func decode(data []byte, protobuf bool, t *pb.Ticket) *outcome.Stop {
	if !protobuf {
		return decodeJSON(data, t)
	}
	if err := proto.Unmarshal(data, t); err != nil {
		return outcome.Stopf(outcome.Malformed, "it is not an interlock.v1.Ticket with text in UTF-8")
	}
	return nil
}

func onlyIDs(t *pb.Ticket) *pb.Ticket {
	return &pb.Ticket{Id: ifUsable(t.Id), ConversationId: ifUsable(t.ConversationId)}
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

// Digest tells a ticket that was sent again from another ticket with the same id.
// Records keep it across upgrades, so it must never change for the same ticket.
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

const verifiedRule = `requester.verified must be "id", "email" or "phone", and that field must be set`

func normalise(t *pb.Ticket) {
	t.Subject = strings.ReplaceAll(t.Subject, "\x00", "")
	body := mailtext.BodyOf(t).WithoutNULs()
	t.Body, t.HtmlPart = body.Text, body.HTML
	r := t.GetRequester()
	t.Requester = &pb.Requester{Id: r.GetId(), Email: FoldEmail(r.GetEmail()), Phone: r.GetPhone(), Verified: r.GetVerified()}
}

// FoldEmail returns an address in the normal form that tickets have: trimmed, and in lower case.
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
		}
		if ifUsable(field.text) != field.text {
			return outcome.Stopf(outcome.Malformed, "%s holds a control character or is not UTF-8", field.name)
		}
	}
	_, proven := r.Proven()
	switch {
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

// ifUsable returns a name, or "" if it is unfit to identify anything.
// A name is never repaired, since two that differ must not become one.
func ifUsable(name string) string {
	isUnfit := func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }
	if len(name) > limit.NameBytes || strings.ContainsFunc(name, isUnfit) {
		return ""
	}
	return name
}
