package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/understand/embedding"
)

// minClauseWords keeps "shoes and socks" in one piece.
const minClauseWords = 3

// A clause is a stretch of text that could be a request by itself.
type clause struct {
	text     string
	words    []string
	question bool
}

// clausesOf takes each text as one clause.
func clausesOf(texts ...string) []clause {
	clauses := make([]clause, len(texts))
	for i, text := range texts {
		clauses[i] = clause{text, embedding.Words(text), strings.Contains(text, "?")}
	}
	return clauses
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
	fields := make([]string, 0, 32)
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
	out := make([]clause, 0, len(phrases))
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
	if len(clauses) == 1 {
		return clauses[0]
	}
	var all clause
	texts, words := make([]string, 0, 8), make([][]string, 0, 8)
	for _, c := range clauses {
		texts, words = append(texts, c.text), append(words, c.words)
		all.question = all.question || c.question
	}
	all.text, all.words = strings.Join(texts, " "), slices.Concat(words...)
	return all
}

// regroup joins neighbours until there are at most n, unless that leaves them in one piece.
func regroup(clauses []clause, n int) []clause {
	if n = min(n, len(clauses)); n < 2 {
		return nil
	}
	groups := make([]clause, n)
	for i := range groups {
		groups[i] = join(clauses[i*len(clauses)/n : (i+1)*len(clauses)/n]...)
	}
	return groups
}
