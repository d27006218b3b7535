package slot

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/base/limit"
)

const (
	// MaxValues is the most values that Find returns: enough to offer a choice.
	MaxValues = 8
	// MaxLength is the longest value in bytes, that of the longest e-mail
	// address. A longer match is dropped, never cut.
	MaxLength = 254
)

// Context is what a Finder needs to know besides the text.
type Context struct {
	// Locale, such as "en-US" or "pt-BR", settles 03/04/2026 and 1.234. Where
	// it doesn't, Find returns both meanings.
	Locale string
	// Now is when the text was written. Without it, "yesterday" and dates with
	// no year are not found.
	Now time.Time
}

// A Finder finds the values of one slot. It is safe for concurrent use.
type Finder struct {
	scan     scanner
	many     bool // the slot is a list
	findsIDs bool
}

// FindsIDs reports whether each value names one record.
func (f *Finder) FindsIDs() bool { return f.findsIDs }

// Find returns the distinct values in text, in order of appearance and in
// canonical form: "BRL 1234.56", "2026-12-25", "ana@example.com". It takes
// time linear in the length of text.
//
// For a slot that holds many it keeps repeats, and stops just past
// limit.SlotItems, so that a list that is too long can't pass for a whole one.
func (f *Finder) Find(text string, c Context) []string {
	var values []string
	most := MaxValues
	if f.many {
		most = limit.SlotItems + 1
	}
	for found := range f.scan(strings.Map(plainRune, text), c) {
		if len(found) > MaxLength {
			continue
		}
		if !f.many && slices.Contains(values, found) {
			continue
		}
		values = append(values, found)
		if len(values) == most {
			break
		}
	}
	return values
}

// plainRune undoes what editors and copy-and-paste do to spaces, hyphens and
// apostrophes, so that patterns need only know the ASCII ones.
func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r == '\u2010', r == '\u2011':
		return '-'
	case r == '’':
		return '\''
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}
