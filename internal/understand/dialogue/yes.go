package dialogue

import (
	"slices"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Confirms reports whether the message is a yes to the thread's open confirmation: it arrived after the question went out
// and before the question expired, and the whole of it only agrees.
//
// The extractor calls this too, but a write runs only on the result that ingest gets from its own copy of the message.
func (m Message) Confirms(thread *pb.Thread) bool {
	if thread.GetQuestion().GetConfirmation() == "" || thread.WithPerson {
		return false
	}
	prompt := thread.Prompt
	if prompt == nil { // the thread was stored by a release that kept no prompts
		return m.ReceivedAt.After(thread.UpdatedAt.AsTime()) && m.agrees("", thread.Latest)
	}
	inTime := !prompt.Undelivered && m.ReceivedAt.After(prompt.SentAt.AsTime()) && m.ReceivedAt.Before(prompt.ExpiresAt.AsTime())
	return inTime && m.agrees(prompt.Text, thread.Latest)
}

// agrees is the grammar of a yes: affirmations and courtesies, and perhaps the change as the question put it.
func (m Message) agrees(question string, request *pb.Request) bool {
	words := m.grammarWords(request)
	isCancellation := slices.ContainsFunc(actionsOf(request), func(a action) bool { return a.verbs["cancel"] })
	if isCancellation {
		words = reasonsToCancel.removeFrom(words)
	}
	if reservations.occursIn(words) {
		return false
	}
	if len(words) == 2 && initials.occursIn(words) { // one word and its clauseBreak
		return true
	}
	affirmed, rest := parse(words, affirmations, courtesies, connectives, m.senderNames())
	if !affirmed {
		return false
	}
	if len(rest) == 0 {
		return true
	}
	asked := connectives.removeFrom(normalise(question))
	repeatsReference := len(rest) == 1 && isReference(rest[0]) && slices.Contains(asked, rest[0])
	if repeatsReference && outrightYeses.occursIn(words) { // "yes, 1003"
		return true
	}
	return restates(rest, asked)
}

// restates reports whether the words are the question's verb, and perhaps what follows that verb up to a reference, as in
// "cancel order 1003". So neither "go ahead with the order" nor "cancel the pens" can pass for "cancel order 1003 (pens and ink)".
func restates(words, asked []string) bool {
	verb := slices.IndexFunc(asked, func(word string) bool { return sameAction(word, words[0]) })
	if verb < 0 {
		return false
	}
	saidObject, askedObject := words[1:], asked[verb+1:]
	if reference := slices.IndexFunc(askedObject, isReference); reference >= 0 {
		if slices.Equal(saidObject, askedObject[reference:reference+1]) { // "cancel 1003"
			return true
		}
		askedObject = askedObject[:reference+1]
	}
	return len(saidObject) <= len(askedObject) && slices.Equal(saidObject, askedObject[:len(saidObject)])
}
