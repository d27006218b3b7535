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
	inTime := m.ReceivedAt.After(prompt.SentAt.AsTime()) && m.ReceivedAt.Before(prompt.ExpiresAt.AsTime())
	return inTime && m.agrees(prompt.Text, t.Latest)
}

// agrees is the grammar of a yes: affirmations and courtesies, and perhaps words of the question, as in "yes, cancel order 1003".
func (m Message) agrees(question string, r *pb.Request) bool {
	words := m.plainWords()
	if slices.ContainsFunc(actionsOf(r), func(a action) bool { return a.verbs["cancel"] }) {
		words = groundsToCancel.without(words)
	}
	if reservations.in(words) || m.subjectHasNewReservation(r) {
		return false
	}
	if len(words) == 2 && initials.in(words) { // one word and its pause
		return true
	}
	affirmed, unknown := parse(words, affirmations, courtesies, connectives, m.ownName())
	return affirmed && restates(unknown, normalise(question))
}

// subjectHasNewReservation passes over the words that a mail's subject repeats from the request, as in "Re: not delivered".
func (m Message) subjectHasNewReservation(r *pb.Request) bool {
	earlier := normalise(r.GetState().GetUntrustedInput())
	return reservations.in(slices.DeleteFunc(normalise(m.Subject), func(word string) bool { return slices.Contains(earlier, word) }))
}

// restates reports whether each word is in the question, in the same order. So "from A to B" can't come back as "from B to A".
func restates(words, question []string) bool {
	for _, word := range words {
		i := slices.IndexFunc(question, func(asked string) bool { return sameWord(word, asked) })
		if i < 0 {
			return false
		}
		question = question[i+1:]
	}
	return true
}

// sameWord also takes the words for one action for the same, such as "cancelar", "cancele" and "cancelamento".
func sameWord(a, b string) bool {
	return a == b || slices.ContainsFunc(actions, func(action action) bool {
		return (action.verbs[a] || action.nouns[a]) && (action.verbs[b] || action.nouns[b])
	})
}
