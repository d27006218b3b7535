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
		clauses[i] = newClause(text)
	}
	return clauses
}

func newClause(text string) clause {
	return clause{text: text, words: embedding.Words(text), question: strings.Contains(text, "?")}
}

// splitSentences splits text at line ends and closing punctuation. A long line that
// the next continues in lower case was only wrapped by a mail program.
func splitSentences(text string) []string {
	const minWrappedBytes = 55
	var sentences []string
	var sentenceStart, lineStart int
	for i, r := range text {
		var endsSentence bool
		switch r {
		case '\n':
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			wrapped := i-lineStart >= minWrappedBytes && unicode.IsLower(next)
			endsSentence = !wrapped
			lineStart = i
		case '.', '!', '?', ';':
			// A full stop before a letter is part of a name such as shop.example.
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			endsSentence = unicode.IsSpace(next) || (r != '.' && unicode.IsLetter(next))
		}
		if endsSentence {
			sentences = append(sentences, text[sentenceStart:i+1])
			sentenceStart = i + 1
		}
	}
	return append(sentences, text[sentenceStart:])
}

// splitPhrases splits a sentence after commas and before conjunctions.
func splitPhrases(sentence string) []clause {
	var out []clause
	fields := make([]string, 0, 32)
	flush := func() {
		if phrase := newClause(strings.Join(fields, " ")); len(phrase.words) > 0 {
			out = append(out, phrase)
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
	for _, phrase := range phrases {
		if last := len(out) - 1; last >= 0 && belongTogether(out[last], phrase) {
			out[last] = join(out[last], phrase)
		} else {
			out = append(out, phrase)
		}
	}
	return out
}

func belongTogether(a, b clause) bool {
	return min(len(a.words), len(b.words)) < minClauseWords && !a.isCourtesy() && !b.isCourtesy()
}

func join(clauses ...clause) clause {
	if len(clauses) == 1 {
		return clauses[0]
	}
	var all clause
	texts := make([]string, 0, 8)
	words := make([][]string, 0, 8)
	for _, c := range clauses {
		texts = append(texts, c.text)
		words = append(words, c.words)
		all.question = all.question || c.question
	}
	all.text = strings.Join(texts, " ")
	all.words = slices.Concat(words...)
	return all
}

// regroup joins neighbouring clauses until there are at most n. It returns nothing if that would leave fewer than two.
func regroup(clauses []clause, n int) []clause {
	n = min(n, len(clauses))
	if n < 2 {
		return nil
	}
	groups := make([]clause, n)
	for i := range groups {
		groups[i] = join(clauses[i*len(clauses)/n : (i+1)*len(clauses)/n]...)
	}
	return groups
}
