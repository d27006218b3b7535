package dialogue

import (
	"slices"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Confirms reports whether the message is a yes to the thread's open confirmation: it arrived after the question went out
// and before that expired, and the whole of it only agrees. Ingest's answer to this is the only one that lets a write run.
func (m Message) Confirms(t *pb.Thread) bool {
	if t.GetQuestion().GetConfirmation() == "" || t.WithPerson {
		return false
	}
	prompt := t.Prompt
	if prompt == nil { // stored by a release that kept none
		return m.ReceivedAt.After(t.UpdatedAt.AsTime()) && m.agrees("", t.Latest)
	}
	inTime := !prompt.Undelivered && m.ReceivedAt.After(prompt.SentAt.AsTime()) && m.ReceivedAt.Before(prompt.ExpiresAt.AsTime())
	return inTime && m.agrees(prompt.Text, t.Latest)
}

// agrees is the grammar of a yes: affirmations and courtesies, and perhaps the change as the question put it.
func (m Message) agrees(question string, r *pb.Request) bool {
	words := m.plainWords(r)
	if slices.ContainsFunc(actionsOf(r), func(a action) bool { return a.verbs["cancel"] }) {
		words = groundsToCancel.without(words)
	}
	if reservations.in(words) {
		return false
	}
	if len(words) == 2 && initials.in(words) { // one word and its pause
		return true
	}
	affirmed, rest := parse(words, affirmations, courtesies, connectives, m.ownName())
	asked := connectives.without(normalise(question))
	namesTarget := len(rest) == 1 && isReference(rest[0]) && slices.Contains(asked, rest[0]) && outrightYeses.in(words) // "yes, 1003"
	return affirmed && (len(rest) == 0 || namesTarget || restates(rest, asked))
}

// restates reports whether the words are the question's verb, and perhaps what follows that up to its number, as in
// "cancel order 1003". So neither "go ahead with the order" nor "cancel the pens" can pass for "cancel order 1003 (pens and ink)".
func restates(words, asked []string) bool {
	verb := slices.IndexFunc(asked, func(word string) bool { return sameAction(word, words[0]) })
	if verb < 0 {
		return false
	}
	words, target := words[1:], asked[verb+1:]
	if number := slices.IndexFunc(target, isReference); number >= 0 {
		if slices.Equal(words, target[number:number+1]) {
			return true
		}
		target = target[:number+1]
	}
	return len(words) <= len(target) && slices.Equal(words, target[:len(words)])
}

// sameAction reports whether two words name one action, as "cancelar", "cancele" and "cancelamento" do.
func sameAction(a, b string) bool {
	return slices.ContainsFunc(actions(), func(action action) bool {
		return (action.verbs[a] || action.nouns[a]) && (action.verbs[b] || action.nouns[b])
	})
}
