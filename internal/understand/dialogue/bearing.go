package dialogue

import (
	"slices"
	"strings"
	"unicode"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// BearingOn returns what the message does to one of a thread's requests.
func (m Message) BearingOn(thread *pb.Thread, request *pb.Request) pb.Bearing {
	isLatest := thread.GetLatest() != nil && thread.Latest.Header.GetTicketId() == request.Header.GetTicketId()
	switch {
	case m.retractsByName(request):
		return pb.Bearing_BEARING_RETRACTS
	case isLatest && m.retractsLatest(thread, request):
		return pb.Bearing_BEARING_RETRACTS
	case isLatest && m.corrects(request):
		return pb.Bearing_BEARING_CORRECTS
	case m.isCourtesy(request):
		return pb.Bearing_BEARING_NONE
	case m.mayRetract() || m.mayChange(request) || m.subjectCastsDoubt(request) || m.signatureCastsDoubt():
		return pb.Bearing_BEARING_DOUBTS
	default:
		return pb.Bearing_BEARING_UNSPECIFIED
	}
}

// retractsByName is the grammar of a retraction that names the action, as "don't cancel it" does if the request is to cancel.
func (m Message) retractsByName(request *pb.Request) bool {
	return slices.ContainsFunc(actionsOf(request), func(a action) bool {
		return m.retractsWith(request, a.refusals, withdrawals, recordNouns, lastMessages)
	})
}

// retractsLatest is the grammar of "never mind", which can only be about the latest request.
func (m Message) retractsLatest(thread *pb.Thread, request *pb.Request) bool {
	if thread.Remarked {
		// "Ignore my last message" would now be about the remark, and not about the request.
		return m.retractsWith(request, withdrawals)
	}
	return m.retractsWith(request, withdrawals, lastMessages)
}

// answersNo is the grammar of a no to a question.
func (m Message) answersNo(request *pb.Request) bool {
	return m.retractsWith(request, denials, withdrawals, recordNouns)
}

// retractsWith reports whether the whole message takes a request back. It must have a required phrase and negate no retraction.
// Its other words must be allowed ones, or ones that may stand beside any retraction.
func (m Message) retractsWith(request *pb.Request, required vocabulary, allowed ...vocabulary) bool {
	words := spellOutInterjections(m.grammarWords(request))
	if withdrawals.negatedIn(words) {
		return false
	}
	allowed = append(allowed, courtesies, excuses, objects, slotValuesOf(request), m.senderNames())
	for _, a := range actionsOf(request) {
		if a.refusals.negatedIn(words) {
			return false
		}
		allowed = append(allowed, a.refusals, a.nouns)
	}
	found, unknown := parse(words, required, allowed...)
	return found && len(unknown) == 0
}

// spellOutInterjections replaces each clause that is only an interjection, such as "please stop", with "never mind".
func spellOutInterjections(words []string) []string {
	var spelled []string
	for len(words) > 0 {
		end := slices.Index(words, clauseBreak)
		clause := words[:end]
		if interjections[strings.Join(courtesies.removeFrom(clause), " ")] {
			clause = []string{"never", "mind"}
		}
		spelled = append(spelled, clause...)
		spelled = append(spelled, clauseBreak)
		words = words[end+1:]
	}
	return spelled
}

// negatedIn reports whether one of the phrases follows a negation, as in "don't just ignore this".
// A negation that is part of the phrase, as in "never mind", doesn't count.
func (v vocabulary) negatedIn(words []string) bool {
	for i := range words {
		rest := words[i:]
		if n := negators.match(rest); n > 0 {
			start, end := max(n, v.match(rest)), slices.Index(rest, clauseBreak)
			if v.occursIn(rest[start:end]) {
				return true
			}
		}
		if n := shortNegators.match(rest); n > 0 && v.match(rest) == 0 && v.match(rest[n:]) > 0 {
			return true
		}
	}
	return false
}

// corrects is the grammar of "sorry, I meant 1002": an amendment, and a new reference as long as one that the request had.
func (m Message) corrects(request *pb.Request) bool {
	oldValues := slotValuesOf(request)
	allowed := []vocabulary{courtesies, objects, recordNouns, oldValues}
	for _, a := range actionsOf(request) {
		allowed = append(allowed, a.verbs)
	}
	amended, unknown := parse(m.grammarWords(request), amendments, allowed...)
	if !amended || len(unknown) != 1 || !isReference(unknown[0]) {
		return false
	}
	for old := range oldValues {
		if isReference(old) && len(old) == len(unknown[0]) {
			return true
		}
	}
	return false
}

// isCourtesy is the grammar of a message that only thanks, greets or agrees.
func (m Message) isCourtesy(request *pb.Request) bool {
	words := m.grammarWords(request)
	_, unknown := parse(words, affirmations, courtesies, m.senderNames())
	return len(words) > 0 && len(unknown) == 0 && !reservations.occursIn(words)
}

// mayRetract reports whether the message has a hint of a retraction.
func (m Message) mayRetract() bool {
	return m.has(retractions) || m.saysOnly(slices.Concat(stops, noes))
}

// mayChange reports whether the message has a hint of a correction, or a new value with a hedge or with nothing else.
func (m Message) mayChange(request *pb.Request) bool {
	if m.has(corrections) {
		return true
	}
	hasNewValue := m.hasNewReference(request) || m.addsSlotValueTo(request)
	if !hasNewValue || m.hasQuestionMark() || m.has(additions) {
		return false
	}
	if m.has(hedges) {
		return true
	}
	otherWords := slices.DeleteFunc(m.wordsBesides(), isReference)
	return len(otherWords) == 0
}

// isReference reports whether a word could be the number of an order or the like.
func isReference(word string) bool {
	return len(word) >= 3 && strings.ContainsFunc(word, unicode.IsDigit)
}

func (m Message) hasNewReference(request *pb.Request) bool {
	known := slotValuesOf(request)
	return slices.ContainsFunc(normalise(m.Text), func(word string) bool { return isReference(word) && !known[word] })
}

func slotValuesOf(request *pb.Request) vocabulary {
	var values []string
	for _, found := range request.GetState().GetUntrustedSlots() {
		values = append(values, found.Values...)
	}
	return vocabularyOf(values...)
}
