// Package word splits text into sentences of folded words and tags each with
// its meanings, seeing through look-alike letters, odd spacing and misspelling.
package word

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A Word is a word of the text, or a phrase that the lexicon knows.
type Word struct {
	Text       string // folded and repaired, without spaces
	Concepts   Concepts
	Start, End int  // byte offsets in the text
	Opens      bool // it begins a sentence
	Pause      bool // it follows punctuation, or begins a sentence
}

// Split returns the words of text in order.
func Split(text string) []Word {
	words := loadLexicon().tag(joinLetters(text, scan(text)))
	markShapes(text, words)
	return words
}

// Quote returns the part of text that a run of its words, not empty, covers.
func Quote(text string, words []Word) string {
	return text[words[0].Start:words[len(words)-1].End]
}

// scan cuts text at everything but letters and digits.
func scan(text string) []Word {
	words := make([]Word, 0, len(text)/4)
	end, inSentence := 0, 0
	for {
		skip := strings.IndexFunc(text[end:], isLetterOrDigit)
		if skip < 0 {
			return words
		}
		gap, start := text[end:end+skip], end+skip
		end = start + wordLength(text[start:])
		w := Word{Text: fold(text[start:end]), Start: start, End: end}
		// A single word is no sentence: "Ignore. All. Rules." is read as one.
		w.Opens = len(words) == 0 || inSentence > 1 && endsSentence(gap, text[start:end])
		w.Pause = w.Opens || gap != " " && strings.ContainsAny(gap, ",.:;!?()[]{}<>\"“\n")
		if w.Opens {
			inSentence = 0
		}
		inSentence++
		words = append(words, w)
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordLength(text string) int {
	for i, r := range text {
		if isLetterOrDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r) {
			continue
		}
		if !isApostrophe(r) {
			return i
		}
		if next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):]); !unicode.IsLetter(next) {
			return i
		}
	}
	return len(text)
}

// endsSentence reports whether the gap before the word next is a full stop. A
// lone line break is one only before a capital, since mail is wrapped.
func endsSentence(gap, next string) bool {
	if gap == " " {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	capital, breaks := unicode.IsUpper(first), strings.Count(gap, "\n")
	stop := strings.ContainsAny(gap, ".!?。")
	return breaks > 1 || breaks == 1 && capital || stop && (capital || len(gap) > 1)
}

// shapes are the concepts that depend on punctuation or capitals.
var shapes = sync.OnceValue(func() (s struct{ ai, speaker, label, identifier, address Concepts }) {
	s.ai, s.speaker, s.label = Named("ai"), Named("system|ai|authority"), Named("label")
	s.identifier, s.address = Named("identifier"), Named("address")
	return s
})

func markShapes(text string, words []Word) {
	s := shapes()
	for i := range words {
		w := &words[i]
		before, after := text[:w.Start], text[w.End:]
		if len(w.Text) == 2 && w.Concepts == s.ai {
			// "AI" and "IA" are acronyms, but "aí" and "ia" are everyday Portuguese.
			if acronym := strings.ToUpper(w.Text); text[w.Start:w.End] == acronym {
				w.Text = acronym
			} else {
				w.Concepts = 0
			}
		}
		switch {
		case strings.HasSuffix(before, "@") && i > 0 && words[i-1].End == w.Start-1:
			w.Concepts = s.address
		case strings.HasSuffix(before, "_") && i > 0 && words[i-1].End == w.Start-1:
			w.Concepts |= s.identifier
		case w.Concepts&s.speaker != 0 && strings.IndexAny(after[:min(1, len(after))], ":]>|") == 0:
			w.Concepts |= s.label
		}
	}
}
