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
	// Text lacks the subject, which in a series of mails mostly repeats the first mail's.
	Text  string
	Slots map[string]*pb.SlotValues
	// Subject and Signature hold only what no earlier message had. Words in them can keep a grammar from accepting Text.
	Subject   string
	Signature []string
	// Forwarded is set if the sender passed Text on and didn't write it. No grammar accepts such a message.
	Forwarded bool
	// Sender is the requester's e-mail address, if there is one.
	Sender     string
	ReceivedAt time.Time
	// StockReply is set if the message's own intent has a skill that only sends a reply, as a skill for thanks does.
	StockReply bool
}

// Read returns a ticket's message without its slots, which neither a yes nor a bearing depends on.
func Read(ticket *pb.Accepted) Message {
	input := ticket.GetUntrustedInput()
	mail := mailtext.Read(mailtext.BodyOf(input))
	repeated := func(line string) bool { return slices.Contains(ticket.GetRepeatedLines(), line) }
	subject := input.GetSubject()
	if repeated(subject) {
		subject = ""
	}
	return Message{
		Text:       Excerpt(mail.Text),
		Subject:    subject,
		Signature:  slices.DeleteFunc(mail.Signature, repeated),
		Forwarded:  mail.Forwarded,
		Sender:     ticket.GetHeader().GetRequester().GetEmail(),
		ReceivedAt: ticket.GetArrival().GetReceivedAt().AsTime(),
	}
}

// Excerpt returns the start of a customer's text: as much as the stages after the extractor are given.
func Excerpt(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), limit.ExcerptBytes)], "")
}

func (m Message) has(phrases phrase.List) bool { return phrase.Fold(m.Text).Has(phrases) }
func (m Message) hasQuestionMark() bool        { return strings.Contains(m.Text, "?") }

// wordsBesides returns the message's words that are not in the lists, and are not slot values, fillers or greetings.
func (m Message) wordsBesides(lists ...phrase.List) []string {
	var values phrase.List
	for _, found := range m.Slots {
		for _, value := range found.Values {
			values = append(values, phrase.Fold(value))
		}
	}
	return phrase.Fold(m.Text).Without(append(lists, values, fillers, greetings)...).Words()
}

// hasNothingBesides reports whether the message has no words but the lists' phrases, slot values, fillers and greetings.
func (m Message) hasNothingBesides(lists ...phrase.List) bool {
	return len(m.wordsBesides(lists...)) == 0
}

// saysOnly reports whether the message says one of the phrases and nothing else.
func (m Message) saysOnly(phrases phrase.List) bool {
	return len(m.Slots) == 0 && phrase.Fold(m.Text).Without(longFillers).Has(phrases) && m.hasNothingBesides(phrases)
}

var leadingNo = regexp.MustCompile(`(?i)^\s*(no|n[ãa]o)\s*[,.!:-]`)

// negates reports whether the message has a negation, as "not 1003" does. The "no" of "no, 1003" doesn't count.
func (m Message) negates() bool {
	return phrase.Fold(leadingNo.ReplaceAllString(m.Text, "")).Has(negations)
}

// addsSlotValueTo reports whether the message has a slot value that a request lacked.
func (m Message) addsSlotValueTo(request *pb.Request) bool {
	for name, found := range m.Slots {
		had := request.GetState().GetUntrustedSlots()[name].GetValues()
		if slices.ContainsFunc(found.Values, func(v string) bool { return !slices.Contains(had, v) }) {
			return true
		}
	}
	return false
}

// WantsPerson reports whether a text asks to talk to a person.
func WantsPerson(text string) bool {
	if callsForPerson.In(phrase.Fold(text)) {
		return true
	}
	const shortBytes = 64 // a longer text says more than "agent, please"
	return len(text) < shortBytes && Message{Text: text}.saysOnly(wordsForPerson)
}
