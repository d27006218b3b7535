// Package dialogue decides how a message follows from what its requester has said before.
//
// It goes by words alone and does no I/O, so that every service comes to the same view. Where words leave
// a doubt, it never acts: the question is asked again, or a person takes over.
package dialogue

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/phrase"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Message is what a customer has added to a conversation.
type Message struct {
	// Text lacks the subject, which in a thread of mails mostly repeats the first.
	Text  string
	Slots map[string]*pb.SlotValues
	// A new Subject or Signature can keep Text from counting as plain, and so can its being Forwarded, not written.
	Subject   string
	Signature []string
	Forwarded bool
	// Sender is the requester's e-mail address, if there is one.
	Sender     string
	ReceivedAt time.Time
	// StockReply is set if the skill that the message would run alone looks nothing up, as one for thanks doesn't.
	StockReply bool
}

// Read returns a ticket's message without its slots, which neither a yes nor a bearing depends on.
func Read(ticket *pb.Accepted) Message {
	in := ticket.GetUntrustedInput()
	mail := mailtext.Read(mailtext.BodyOf(in))
	repeated := func(line string) bool { return slices.Contains(ticket.GetRepeatedLines(), line) }
	subject := in.GetSubject()
	if repeated(subject) {
		subject = ""
	}
	return Message{
		Text:    Excerpt(mail.Text),
		Subject: subject, Signature: slices.DeleteFunc(mail.Signature, repeated), Forwarded: mail.Forwarded,
		Sender: ticket.GetHeader().GetRequester().GetEmail(), ReceivedAt: ticket.GetArrival().GetReceivedAt().AsTime(),
	}
}

// Excerpt returns as much of the start of a customer's text as travels past the extractor.
func Excerpt(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), limit.ExcerptBytes)], "")
}

func (m Message) has(phrases phrase.List) bool { return phrase.Fold(m.Text).Has(phrases) }
func (m Message) asks() bool                   { return strings.Contains(m.Text, "?") }

// rest returns the words that are neither fillers, slot values nor one of the phrases.
func (m Message) rest(lists ...phrase.List) []string {
	var values phrase.List
	for _, found := range m.Slots {
		for _, v := range found.Values {
			values = append(values, phrase.Fold(v))
		}
	}
	return phrase.Fold(m.Text).Without(append(lists, values, fillers, greetings)...).Words()
}

// only reports whether the message says one of the phrases and nothing else.
func (m Message) only(phrases phrase.List) bool {
	return len(m.Slots) == 0 && phrase.Fold(m.Text).Without(longFillers).Has(phrases) && len(m.rest(phrases)) == 0
}

var leadingNo = regexp.MustCompile(`(?i)^\s*(no|n[ãa]o)\s*[,.!:-]`)

// negates tells "not 1003" from "no, 1003".
func (m Message) negates() bool {
	return phrase.Fold(leadingNo.ReplaceAllString(m.Text, "")).Has(negations)
}

// addsTo reports whether the message has a slot value that a request lacked.
func (m Message) addsTo(r *pb.Request) bool {
	for name, found := range m.Slots {
		had := r.GetState().GetUntrustedSlots()[name].GetValues()
		if slices.ContainsFunc(found.Values, func(v string) bool { return !slices.Contains(had, v) }) {
			return true
		}
	}
	return false
}

// WantsPerson reports whether a text asks for one.
func WantsPerson(text string) bool {
	return callsForPerson.In(phrase.Fold(text)) || len(text) < 64 && Message{Text: text}.only(people)
}
