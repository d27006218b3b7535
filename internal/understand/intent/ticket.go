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

	courteous      bool // it had courtesies
	added          bool // a later clause opens with "also" or the like
	severalNumbers bool // it seems to name more than one record
}

func parse(text string) ticket {
	text = dropReplySubject(shorten(text))
	t := ticket{text: text, severalNumbers: severalNumbers(text)}
	for _, sentence := range sentences(text) {
		phrases := phrases(sentence)
		t.noteNegatives(phrases)
		t.addSentence(joinShort(phrases))
	}
	return t
}

func (t *ticket) noteNegatives(phrases []clause) {
	refuse := func(words []string) {
		switch {
		case len(words) == 0:
		case len(t.refused) < maxRefusals:
			t.refused = append(t.refused, strings.Join(words[:min(len(words), maxRefusedWords)], " "))
		default:
			t.withdrawn = true // too many to check
		}
	}
	for _, p := range phrases {
		refused, withdrawn := refusal(p.words)
		refuse(refused)
		t.withdrawn = t.withdrawn || withdrawn
		t.denied = append(t.denied, denied(p.words)...)
	}
	refuse(supposed(join(phrases...).words))
}

func (t *ticket) addSentence(clauses []clause) {
	kept := make([]clause, 0, len(clauses))
	for _, c := range clauses {
		if c.courtesy() {
			t.courteous = true
			continue
		}
		t.added = t.added || len(t.sentences)+len(kept) > 0 && c.adds()
		kept = append(kept, c)
	}
	if len(kept) > 0 {
		t.sentences = append(t.sentences, kept)
	}
}

// body returns all but the courtesies.
func (t ticket) body() clause { return join(slices.Concat(t.sentences...)...) }

// severalNumbers reports whether text has different numbers that are long enough for ids.
func severalNumbers(text string) bool {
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
// room, their clauses. Those that demand something get the room first.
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
