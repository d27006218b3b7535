// Package word splits text into sentences of folded words and tags each with
// its meanings, seeing through look-alike letters, odd spacing and misspelling.
//
// To fold a word is to drop its case, accents and look-alike letters. The lexicon, in lexicon.txt, lists entries (words and
// phrases in many languages) under concepts, which are meanings such as "instruction".
package word

import (
	"strings"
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
	end := 0 // of the previous word
	wordsInSentence := 0
	for {
		skip := strings.IndexFunc(text[end:], isLetterOrDigit)
		if skip < 0 {
			return words
		}
		start := end + skip
		gap := text[end:start]
		end = start + wordLength(text[start:])
		w := Word{Text: fold(text[start:end]), Start: start, End: end}
		// A single word is no sentence: "Ignore. All. Rules." is read as one.
		w.Opens = len(words) == 0 || (wordsInSentence > 1 && endsSentence(gap, text[start:end]))
		w.Pause = w.Opens || (gap != " " && strings.ContainsAny(gap, ",.:;!?()[]{}<>\"“\n"))
		if w.Opens {
			wordsInSentence = 0
		}
		wordsInSentence++
		words = append(words, w)
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordLength(text string) int {
	for i, r := range text {
		if isLetterOrDigit(r) || (r >= utf8.RuneSelf && unicode.IsMark(r)) {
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
	capital := unicode.IsUpper(first)
	lineBreaks := strings.Count(gap, "\n")
	if lineBreaks > 1 || (lineBreaks == 1 && capital) {
		return true
	}
	return strings.ContainsAny(gap, ".!?。") && (capital || len(gap) > 1)
}
