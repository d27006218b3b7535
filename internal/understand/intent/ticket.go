package intent

import (
	"slices"
	"strings"
)

const (
	// maxTextBytes is what is read of a ticket: half from each end, where people
	// say what they want.
	maxTextBytes = 8 << 10
	// maxParts bounds the pieces scored on their own, and so the time for a ticket.
	maxParts = 12
	// These bound the refusals that are scored, and the words of each.
	maxRefusals, maxRefusedWords = 6, 10
)

// A ticket is a text taken apart by its wording alone.
type ticket struct {
	text      string
	sentences [][]clause // without the courtesies

	refused   []string // what it says not to do: "cancel it", for "don't cancel it"
	denied    []string // the stems that its negatives apply to
	withdrawn bool     // it takes a request back without naming it

	hasCourtesies bool // it had courtesies
	hasAddition   bool // a later clause opens with "also" or the like
	hasSeveralIDs bool // it seems to name more than one record
}

func parse(text string) ticket {
	text = dropReplySubject(shorten(text))
	parsed := ticket{text: text, hasSeveralIDs: hasSeveralIDs(text)}
	for _, sentence := range splitSentences(text) {
		phrases := splitPhrases(sentence)
		parsed.addNegatives(phrases)
		parsed.addSentence(joinShort(phrases))
	}
	return parsed
}

// addNegatives records what the phrases of one sentence refuse, withdraw, deny or only suppose.
func (t *ticket) addNegatives(phrases []clause) {
	for _, phrase := range phrases {
		refused, withdrawn := findRefusal(phrase.words)
		t.addRefusal(refused)
		t.withdrawn = t.withdrawn || withdrawn
		t.denied = append(t.denied, deniedStems(phrase.words)...)
	}
	t.addRefusal(findSupposition(join(phrases...).words))
}

func (t *ticket) addRefusal(words []string) {
	if len(words) == 0 {
		return
	}
	if len(t.refused) >= maxRefusals {
		t.withdrawn = true // there are too many refusals to check, so the classifier must abstain
		return
	}
	t.refused = append(t.refused, strings.Join(words[:min(len(words), maxRefusedWords)], " "))
}

func (t *ticket) addSentence(clauses []clause) {
	kept := make([]clause, 0, len(clauses))
	for _, c := range clauses {
		if c.isCourtesy() {
			t.hasCourtesies = true
			continue
		}
		isFirstClause := len(t.sentences) == 0 && len(kept) == 0
		if !isFirstClause && c.isAddition() {
			t.hasAddition = true
		}
		kept = append(kept, c)
	}
	if len(kept) > 0 {
		t.sentences = append(t.sentences, kept)
	}
}

// body returns all but the courtesies.
func (t ticket) body() clause { return join(slices.Concat(t.sentences...)...) }

// hasSeveralIDs reports whether text has different numbers that are long enough for ids.
func hasSeveralIDs(text string) bool {
	const idDigits = 4
	first := ""
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(number) < idDigits {
			continue
		}
		if first != "" && number != first {
			return true
		}
		first = number
	}
	return false
}

// shorten returns at most maxTextBytes of text, as valid UTF-8.
func shorten(text string) string {
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes/2] + "\n" + text[len(text)-maxTextBytes/2:]
	}
	return strings.ToValidUTF8(text, " ")
}

// dropReplySubject drops a first line such as "Re: Cancel my order", which says
// what was wanted before. The reply may only thank, or want the opposite.
func dropReplySubject(text string) string {
	subject, body, _ := strings.Cut(text, "\n")
	prefix, _, ok := strings.Cut(subject, ":")
	if ok && replyPrefixes[strings.ToLower(strings.TrimSpace(prefix))] && strings.TrimSpace(body) != "" {
		return body
	}
	return text
}

// parts returns what to score on its own: sentences and, as far as there is
// room within maxParts, their clauses. Sentences that demand something are split first.
func (t ticket) parts() []clause {
	var sentences []clause
	for _, clauses := range t.sentences {
		sentences = append(sentences, join(clauses...))
	}
	parts := regroup(sentences, maxParts)
	for _, demanding := range []bool{true, false} {
		for _, clauses := range t.sentences {
			if len(clauses) > 1 && slices.ContainsFunc(clauses, clause.demands) == demanding {
				parts = append(parts, regroup(clauses, maxParts-len(parts))...)
			}
		}
	}
	return parts
}
