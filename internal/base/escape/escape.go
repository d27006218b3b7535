// Package escape makes a customer's text safe to show: in a terminal (Text), in a reply (Quote) and in a spreadsheet (Cell).
package escape

import (
	"strings"
	"unicode"
)

// IsControl reports whether a character could control a terminal, or reorder what a person reads. Newline and tab are safe.
func IsControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Text puts a visible mark in the place of each control character.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// markup replaces each sign that makes a link, a tag or a template in a helpdesk or a mail program with a harmless look-alike.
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
// Some spreadsheets split a line at semicolons whatever the quotes say, so each part after one is guarded like a cell.
func Cell(text string) string {
	var cell strings.Builder
	atCellStart := true
	for _, r := range Text(strings.Join(strings.Fields(text), " ")) {
		if atCellStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			cell.WriteByte('\'')
		}
		cell.WriteRune(r)
		skippedBySpreadsheets := r == ' ' || r == '"' || unicode.Is(unicode.Cf, r)
		atCellStart = r == ';' || (atCellStart && skippedBySpreadsheets)
	}
	return cell.String()
}
