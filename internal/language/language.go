// Package language tells which language a ticket is written in.
//
// Tickets are often two or three words long, too short for statistics on
// letter sequences, so the evidence is words: function words and the
// vocabulary of customer support, then spelling for words that aren't listed.
package language

import (
	"math/bits"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxBytes is how much of a text is read. More adds time and no accuracy.
const maxBytes = 1024

// A set has a bit for each language, in the order of codes.
type set uint8

const (
	en set = 1 << iota
	pt
	es
	fr
	de
	it
	nl
)

var codes = [...]string{"en", "pt", "es", "fr", "de", "it", "nl"}

// Points for one word, shared among the languages that it could belong to.
const (
	listedPoints   = 420 // divisible by every size of set
	spellingPoints = listedPoints / 2
)

// Detect returns the ISO 639-1 code of text's language, or "" if the text
// gives no evidence, like "1001" or "ok".
//
// It knows en, pt, es, fr, de, it and nl, with or without accents, and names
// ru, el, ar, he, hi, th, ko, ja and zh by their script alone. Text that is
// equally Portuguese and Spanish ("cancelar pedido") is "pt".
func Detect(text string) string {
	text = strings.ToLower(norm.NFC.String(text[:min(len(text), maxBytes)]))
	if code := byScript(text); code != "" {
		return code
	}
	var t tally
	for field := range strings.FieldsSeq(text) {
		if isIdentifier(field) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, isNotLetter) {
			t.count(word)
		}
	}
	return t.winner()
}

// isIdentifier spots addresses, links, handles and codes, whose letters belong
// to no language.
func isIdentifier(field string) bool {
	return strings.ContainsAny(field, "@_0123456789") || strings.Contains(field, "://") ||
		strings.HasPrefix(field, "www.") || strings.Contains(field, ".com")
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

// A tally holds each language's points.
type tally [len(codes)]int

func (t *tally) count(word string) {
	plain := strings.Map(unaccented, word)
	listed, accented := lexicon()[plain], byAccents(word)
	switch {
	case listed&accented != 0:
		t.add(listed&accented, listedPoints)
	case accented&byEnding(plain) != 0:
		t.add(accented&byEnding(plain), spellingPoints)
	case accented != 0:
		t.add(accented, spellingPoints)
	case listed != 0 && len(word) == 1: // as likely an initial or a size
		t.add(listed, spellingPoints)
	case listed != 0:
		t.add(listed, listedPoints)
	default:
		t.add(byEnding(plain), spellingPoints)
	}
}

func (t *tally) add(languages set, points int) {
	for i := range t {
		if languages&(1<<i) != 0 {
			t[i] += points / bits.OnesCount8(uint8(languages))
		}
	}
}

// winner breaks a tie by the order of codes, except that a tie with English
// ("no") tells nothing.
func (t *tally) winner() string {
	best, tied := 0, false
	for i := 1; i < len(t); i++ {
		switch {
		case t[i] > t[best]:
			best, tied = i, false
		case t[i] == t[best]:
			tied = true
		}
	}
	if tied && best == 0 {
		return ""
	}
	return codes[best]
}
