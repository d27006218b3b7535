package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/embedding"
)

const (
	// maxTextBytes is what is read of a ticket: half from each end, where people
	// say what they want.
	maxTextBytes = 16 << 10
	// maxParts bounds the clauses scored on their own. Beyond it, neighbours are joined.
	maxParts = 32
	// minClauseWords keeps "shoes and socks" in one piece.
	minClauseWords = 3
)

// A ticket is a text taken apart by its wording alone.
type ticket struct {
	text      string
	clauses   []clause
	refused   []string // what it says not to do: "cancel it", for "don't cancel it"
	withdrawn bool     // it takes a request back without naming it
}

// A clause is a stretch of text that could be a request by itself.
type clause struct {
	text     string
	words    []string
	question bool
}

func parse(text string) ticket {
	t := ticket{text: dropReplySubject(shorten(text))}
	for _, sentence := range sentences(t.text) {
		phrases := phrases(sentence)
		for _, p := range phrases {
			refused, withdrawn := refusal(p.words)
			t.withdrawn = t.withdrawn || withdrawn
			if len(refused) > 0 && len(t.refused) < maxParts {
				t.refused = append(t.refused, strings.Join(refused, " "))
			}
		}
		t.clauses = append(t.clauses, joinShort(phrases)...)
	}
	return t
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

// sentences splits text at line ends and closing punctuation. A long line that
// the next continues in lower case was only wrapped by a mail program.
func sentences(text string) []string {
	const wrappedBytes = 55
	var out []string
	start, line := 0, 0
	for i, r := range text {
		var ends bool
		switch r {
		case '\n':
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			ends, line = i-line < wrappedBytes || !unicode.IsLower(next), i
		case '.', '!', '?', ';':
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			ends = unicode.IsSpace(next) || r != '.' && unicode.IsLetter(next)
		}
		if ends {
			out, start = append(out, text[start:i+1]), i+1
		}
	}
	return append(out, text[start:])
}

// phrases splits a sentence after commas and before conjunctions.
func phrases(sentence string) []clause {
	var out []clause
	var fields []string
	flush := func() {
		text := strings.Join(fields, " ")
		if words := embedding.Words(text); len(words) > 0 {
			out = append(out, clause{text, words, strings.Contains(text, "?")})
		}
		fields = fields[:0]
	}
	for field := range strings.FieldsSeq(sentence) {
		if conjunctions[strings.ToLower(field)] {
			flush()
		}
		fields = append(fields, field)
		if strings.HasSuffix(field, ",") || strings.HasSuffix(field, ":") {
			flush()
		}
	}
	flush()
	return out
}

// joinShort joins a sentence's phrases until each is long enough to stand alone.
// Courtesies stay apart, so that they can be left out.
func joinShort(phrases []clause) []clause {
	var out []clause
	for _, p := range phrases {
		last := len(out) - 1
		if last >= 0 && !p.courtesy() && !out[last].courtesy() &&
			min(len(p.words), len(out[last].words)) < minClauseWords {
			out[last] = join(out[last], p)
		} else {
			out = append(out, p)
		}
	}
	return out
}

func join(clauses ...clause) clause {
	var all clause
	texts := make([]string, len(clauses))
	for i, c := range clauses {
		texts[i] = c.text
		all.words = append(all.words, c.words...)
		all.question = all.question || c.question
	}
	all.text = strings.Join(texts, " ")
	return all
}

// parts returns the clauses that aren't courtesies, joined down to maxParts.
func (t ticket) parts() []clause {
	parts := slices.DeleteFunc(slices.Clone(t.clauses), clause.courtesy)
	if len(parts) <= maxParts {
		return parts
	}
	joined := make([]clause, maxParts)
	for i := range joined {
		joined[i] = join(parts[i*len(parts)/maxParts : (i+1)*len(parts)/maxParts]...)
	}
	return joined
}
