// Package inert keeps a customer's text from acting on whatever shows it.
package escape

import (
	"strings"
	"unicode"
)

// Active reports whether a character could drive a terminal, or reorder what a person reads.
func Active(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Text puts a visible mark in the place of each active character.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if Active(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// markup holds a harmless twin for each sign that makes a link, a tag or a template in a helpdesk or a mail program.
var markup = strings.NewReplacer(
	"<", "‹", ">", "›", "[", "(", "]", ")", "{", "(", "}", ")", "`", "'", `"`, "'", "“", "'", "”", "'",
	"*", "∗", "~", "∼", `\`, "∖", "://", ": //", "&#", "& #",
)

// Quote returns a customer's value for a reply to them: on one line, with nothing hidden, and with no markup or link.
func Quote(text string) string {
	return markup.Replace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text))
}

// Cell returns text for a CSV file, on one line, that no spreadsheet takes for a formula.
// Some split a line at semicolons whatever the quotes say, so each part is guarded like a cell.
func Cell(text string) string {
	var cell strings.Builder
	starting := true
	for _, r := range Text(strings.Join(strings.Fields(text), " ")) {
		if starting && strings.ContainsRune("=+-@＝＋－＠", r) {
			cell.WriteByte('\'')
		}
		cell.WriteRune(r)
		starting = r == ';' || starting && (r == ' ' || r == '"' || unicode.Is(unicode.Cf, r))
	}
	return cell.String()
}
