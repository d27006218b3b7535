// Package language tells which language a ticket is written in.
//
// Tickets are often two or three words long, too short for statistics on
// letter sequences, so the evidence is words: function words and the
// vocabulary of customer support, then spelling for words that aren't listed.
package language

import (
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

// undetermined is ISO 639's code for an undetermined language.
const undetermined = "und"

// Detect returns the ISO 639-1 code of text's language, "und" if it is plainly
// none that Detect knows, or "" if it gives too little evidence, like "1001"
// or "ok".
//
// It knows en, pt, es, fr, de, it and nl, with or without accents, and names
// ru, el, ar, he, hi, th, ko, ja and zh by their script alone. Text that is
// equally Portuguese and Spanish ("cancelar pedido") is "pt".
func Detect(text string) string {
	text = norm.NFC.String(text[:min(len(text), maxBytes)])
	if code := byScript(text); code != "" {
		return code
	}
	var totals tally
	first := true
	for field := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(field, isNotLetter) && isIdentifier(strings.ToLower(field)) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, isNotLetter) {
			lower := strings.ToLower(word)
			mayBeName := !first && lower != word
			totals.count(lower, mayBeName)
			first = false
		}
	}
	return totals.verdict()
}

// isIdentifier spots addresses, links, handles and codes, whose letters belong
// to no language.
func isIdentifier(field string) bool {
	return strings.ContainsAny(field, "@_0123456789") || strings.Contains(field, "://") ||
		strings.HasPrefix(field, "www.") || strings.Contains(field, ".com")
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }
