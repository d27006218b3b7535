// Package reveal uncovers the text that a language model could read in a
// message but that a person, or a naive filter, would miss.
//
// A view is one text that a message holds: its prose, its HTML comments and attributes, or what is encoded in those.
package reveal

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxDepth is how many layers of wrapping are removed. Each layer yields a
// fixed number of views, so the work stays linear in the length of the text.
const maxDepth = 3

// Views returns the views of text: first the prose, then whatever was
// hidden in markup or encoded. Each is valid UTF-8.
func Views(text string) []string {
	return appendViews(nil, text, maxDepth)
}

func appendViews(views []string, text string, depth int) []string {
	prose, markup := splitHTML(strings.ToValidUTF8(text, ""))
	var inner []string
	for _, raw := range []string{prose, markup} {
		if raw == "" {
			continue
		}
		view := clean(raw)
		views = append(views, view)
		if depth > 0 {
			inner = append(inner, decodeInvisible(raw), decodeRuns(view), unescape(view))
		}
		// A cipher undoes itself, so a second pass would only repeat the first.
		if depth == maxDepth {
			inner = append(inner, decipher(view)...)
		}
	}
	if joined := strings.TrimSpace(strings.Join(inner, paragraph)); joined != "" {
		return appendViews(views, joined, depth-1)
	}
	return views
}

// paragraph keeps unrelated pieces of a view out of each other's sentences.
const paragraph = "\n\n"

// clean drops what has no glyph and maps styled letters (full-width,
// mathematical, circled) to plain ones.
func clean(text string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text))
}

func invisible(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r == '\u00ad' || isUnprintableControl(r)
	}
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func isUnprintableControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

// decodeInvisible reads ASCII written in Unicode tag characters or, a byte each, in
// variation selectors.
func decodeInvisible(text string) string {
	const (
		tags      = 0xE0000
		selectors = 0xE0100 - 16 // the block starts at byte 16, since bytes 0 to 15 use another
	)
	var out []byte
	for _, r := range text {
		switch {
		case tags+' ' <= r && r <= tags+'~':
			out = append(out, byte((r-tags)&0x7f))
		case selectors+' ' <= r && r <= selectors+'~':
			out = append(out, byte((r-selectors)&0x7f))
		}
	}
	return string(out)
}
