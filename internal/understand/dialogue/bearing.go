package dialogue

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// On returns the message's bearing on one of a thread's requests.
func (m Message) On(t *pb.Thread, r *pb.Request) pb.Bearing {
	latest := t.GetLatest() != nil && t.Latest.Header.GetTicketId() == r.Header.GetTicketId()
	afterthought := Message{Text: strings.Join(m.Signature, "\n")}
	switch {
	case m.refuses(r), latest && m.withdraws(t, r):
		return pb.Bearing_BEARING_RETRACTS
	case latest && m.corrects(r):
		return pb.Bearing_BEARING_CORRECTS
	case m.isCourtesy(r):
		return pb.Bearing_BEARING_NONE
	case m.mayRetract() || m.mayChange(r) || m.subjectObjects(r) || afterthought.mayRetract() || afterthought.has(corrections):
		return pb.Bearing_BEARING_DOUBTS
	default:
		return pb.Bearing_BEARING_UNSPECIFIED
	}
}

// refuses is the grammar of a retraction that names the action, as "don't cancel it" does if the request is to cancel.
func (m Message) refuses(r *pb.Request) bool {
	return slices.ContainsFunc(actionsOf(r), func(a action) bool {
		return m.says(r, a.refusals, withdrawals, records, lastMessages)
	})
}

// withdraws is the grammar of "never mind", which can only be about the latest request.
func (m Message) withdraws(t *pb.Thread, r *pb.Request) bool {
	if t.Remarked {
		return m.says(r, withdrawals)
	}
	return m.says(r, withdrawals, lastMessages)
}

// declines is the grammar of a no to a question.
func (m Message) declines(r *pb.Request) bool { return m.says(r, denials, withdrawals, records) }

// says reports whether the whole message takes a request back with one of the wanted phrases, and none of it is negated.
func (m Message) says(r *pb.Request, wanted vocabulary, others ...vocabulary) bool {
	words := spellOutInterjections(m.plainWords(r))
	others = append(others, courtesies, excuses, objects, valuesOf(r), m.ownName())
	negated := withdrawals.negatedIn(words)
	for _, a := range actionsOf(r) {
		others, negated = append(others, a.refusals, a.nouns), negated || a.refusals.negatedIn(words)
	}
	found, unknown := parse(words, wanted, others...)
	return found && len(unknown) == 0 && !negated
}

// spellOutInterjections puts "never mind" for each clause that is only an interjection.
func spellOutInterjections(words []string) (all []string) {
	for len(words) > 0 {
		end := slices.Index(words, pause)
		clause := words[:end]
		if interjections[strings.Join(courtesies.without(clause), " ")] {
			clause = []string{"never", "mind"}
		}
		all, words = append(append(all, clause...), pause), words[end+1:]
	}
	return all
}

// negatedIn reports whether one of the phrases follows a negation, as in "don't just ignore this".
func (v vocabulary) negatedIn(words []string) bool {
	for i := range words {
		rest := words[i:]
		if n := negators.match(rest); n > 0 && v.in(rest[max(n, v.match(rest)):slices.Index(rest, pause)]) {
			return true
		}
		if n := shortNegators.match(rest); n > 0 && v.match(rest) == 0 && v.match(rest[n:]) > 0 {
			return true
		}
	}
	return false
}

// corrects is the grammar of "sorry, I meant 1002": an amendment, and a number as long as one that the request had.
func (m Message) corrects(r *pb.Request) bool {
	known := valuesOf(r)
	around := []vocabulary{courtesies, objects, records, known}
	for _, a := range actionsOf(r) {
		around = append(around, a.verbs)
	}
	amended, unknown := parse(m.plainWords(r), amendments, around...)
	return amended && len(unknown) == 1 && isReference(unknown[0]) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(known)), func(old string) bool { return isReference(old) && len(old) == len(unknown[0]) })
}

// isReference reports whether a word could be the number of an order or the like.
func isReference(word string) bool {
	return len(word) >= 3 && strings.ContainsFunc(word, unicode.IsDigit)
}

func (m Message) hasNewReference(r *pb.Request) bool {
	known := valuesOf(r)
	return slices.ContainsFunc(normalise(m.Text), func(word string) bool { return isReference(word) && !known[word] })
}

// mayRetract and mayChange go by single phrases. They are often wrong, so all they do is bring in a person.
func (m Message) mayRetract() bool { return m.has(retractions) || m.only(slices.Concat(halts, noes)) }

func (m Message) mayChange(r *pb.Request) bool {
	newValue := (m.hasNewReference(r) || m.addsTo(r)) && !m.asks() && !m.has(additions)
	return m.has(corrections) || newValue && (m.has(hedges) || len(slices.DeleteFunc(m.rest(), isReference)) == 0)
}

// actionsOf returns what a request is to do, by the names that the operator gave its intent and its skill.
func actionsOf(r *pb.Request) []action {
	names := normalise(r.GetHeader().GetIntent() + " " + r.GetHeader().GetSkill())
	return slices.DeleteFunc(slices.Clone(actions()), func(a action) bool { return !a.verbs.in(names) })
}

// mentions reports whether the message speaks of what a request is to do.
func (m Message) mentions(r *pb.Request) bool {
	words := normalise(m.Text)
	return slices.ContainsFunc(actionsOf(r), func(a action) bool { return a.verbs.in(words) || a.nouns.in(words) })
}

func valuesOf(r *pb.Request) vocabulary {
	var values []string
	for _, found := range r.GetState().GetUntrustedSlots() {
		values = append(values, found.Values...)
	}
	return vocabularyOf(values...)
}
