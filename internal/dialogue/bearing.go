package dialogue

import (
	"slices"
	"strings"
	"unicode"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Ends reports whether a bearing ends a plan that hasn't acted. Any other leaves the plan to its approver.
func Ends(b pb.Bearing) bool {
	return b == pb.Bearing_BEARING_RETRACTS || b == pb.Bearing_BEARING_CORRECTS
}

// On returns the message's bearing on one of a thread's requests.
func (m Message) On(t *pb.Thread, r *pb.Request) pb.Bearing {
	latest := t.GetLatest() != nil && t.Latest.Header.GetTicketId() == r.Header.GetTicketId()
	onlyOneOpen := t.GetQuestion() == nil && len(t.GetWaiting()) == 1
	switch {
	case m.retracts(r, latest || onlyOneOpen):
		return pb.Bearing_BEARING_RETRACTS
	case latest && m.corrects(r):
		return pb.Bearing_BEARING_CORRECTS
	case m.isCourtesy():
		return pb.Bearing_BEARING_NONE
	case m.mayRetract() || m.mayChange(r) || slices.ContainsFunc(m.Signature, isAfterthought):
		return pb.Bearing_BEARING_DOUBTS
	default:
		return pb.Bearing_BEARING_UNSPECIFIED
	}
}

// retracts is the grammar of a retraction. "Never mind" counts only if it is obvious which request is meant,
// and "don't cancel it" only if the request is to cancel.
func (m Message) retracts(r *pb.Request, obvious bool) bool {
	words := m.plainWords()
	around := []vocabulary{courtesies, excuses, objects, valuesOf(r), m.ownName()}
	named, negated := false, withdrawals.negatedIn(words)
	for _, a := range actionsOf(r) {
		around = append(around, a.refusals, a.nouns)
		named, negated = named || a.refusals.in(words), negated || a.refusals.negatedIn(words)
	}
	withdrawn, unknown := parse(words, withdrawals, around...)
	return len(unknown) == 0 && !negated && (named || withdrawn && obvious)
}

// negatedIn reports whether one of the phrases directly follows a negation, as in "don't ignore this".
func (v vocabulary) negatedIn(words []string) bool {
	for i := range words {
		if n := negators.match(words[i:]); n > 0 && v.match(words[i+n:]) > 0 {
			return true
		}
	}
	return false
}

// corrects is the grammar of "sorry, I meant 1002": an amendment, and a number that the request lacked.
func (m Message) corrects(r *pb.Request) bool {
	around := []vocabulary{courtesies, objects, valuesOf(r)}
	for _, a := range actionsOf(r) {
		around = append(around, a.verbs)
	}
	amended, unknown := parse(m.plainWords(), amendments, around...)
	return amended && len(unknown) == 1 && isReference(unknown[0])
}

// isReference reports whether a word could be the number of an order or the like.
func isReference(word string) bool {
	return len(word) >= 3 && strings.ContainsFunc(word, unicode.IsDigit)
}

// declines is the grammar of a no to a question.
func (m Message) declines(r *pb.Request) bool {
	around := []vocabulary{withdrawals, courtesies, excuses, objects, m.ownName()}
	for _, a := range actionsOf(r) {
		around = append(around, a.refusals, a.nouns)
	}
	words := m.plainWords()
	refused, unknown := parse(words, denials, around...)
	return refused && len(unknown) == 0 && !withdrawals.negatedIn(words)
}

// mayRetract and mayChange go by single phrases. They are often wrong, so all they do is bring in a person.
func (m Message) mayRetract() bool { return m.has(retractions) || m.only(slices.Concat(halts, noes)) }

func (m Message) mayChange(r *pb.Request) bool {
	known := valuesOf(r)
	newReference := slices.ContainsFunc(normalise(m.Text), func(word string) bool { return isReference(word) && !known[word] })
	newValue := (newReference || m.addsTo(r)) && !m.asks() && !m.has(additions)
	return m.has(corrections) || newValue && (m.has(hedges) || len(slices.DeleteFunc(m.rest(), isReference)) == 0)
}

// actionsOf returns what a request is to do, by the names that the operator gave its intent and its skill.
func actionsOf(r *pb.Request) []action {
	names := normalise(r.Header.GetIntent() + " " + r.Header.GetSkill())
	return slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return !a.verbs.in(names) })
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
