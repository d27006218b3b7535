// Package slot finds typed values in a customer's text: ids, e-mail addresses,
// enumerations, dates, amounts of money and passages such as a postal address.
//
// A finder never chooses between values. It returns all that the text may
// mean, and the caller asks the customer when there is more than one. Values
// are well formed, but as untrusted as the text they came from.
package slot

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
)

const (
	// MaxValues is the most values that Find returns: enough to offer a choice.
	MaxValues = 8
	// MaxLength is the longest value in bytes, that of the longest e-mail
	// address. A longer match is dropped, never cut.
	MaxLength = 254
)

// Context is what a reader knows besides the text.
type Context struct {
	// Locale, such as "en-US" or "pt-BR", settles 03/04/2026 and 1.234. Where
	// it doesn't, Find returns both readings.
	Locale string
	// Now is when the text was written. Without it, "yesterday" and dates with
	// no year are not found.
	Now time.Time
}

// A Finder finds the values of one slot. It is safe for concurrent use.
type Finder struct {
	scan      scanner
	many, ids bool
}

// FindsIDs reports whether each value names one record.
func (f *Finder) FindsIDs() bool { return f.ids }

// A scanner yields canonical values in order of appearance, repeats included.
type scanner func(text string, c Context) iter.Seq[string]

// Compile checks s and returns its Finder. An error says how to fix s.
func Compile(s value.SlotSpec) (*Finder, error) {
	var (
		scan scanner
		err  error
	)
	switch s.Type {
	case "id":
		scan, err = idScanner(s.Pattern)
	case "email":
		scan = scanEmails
	case "enum":
		scan, err = enumScanner(s.Values)
	case "date":
		scan = scanDates
	case "money":
		scan, err = moneyScanner(s.Currency)
	case "text":
		scan, err = textScanner(s.Pattern, s.Group)
	case "":
		err = errors.New("the slot has no type: set type to id, email, enum, date, money or text")
	default:
		err = fmt.Errorf("unknown slot type %q: use id, email, enum, date, money or text", s.Type)
	}
	if err != nil {
		return nil, err
	}
	if key, owner := strayKey(s); key != "" {
		return nil, fmt.Errorf("a slot of type %s takes no %s: remove it, or set type to %s", s.Type, key, owner)
	}
	return &Finder{scan: scan, many: s.Many, ids: s.Type == "id"}, nil
}

// CompileAll returns the Finder of each slot, by name.
func CompileAll(specs map[string]value.SlotSpec) (map[string]*Finder, error) {
	finders := map[string]*Finder{}
	for name, spec := range specs {
		finder, err := Compile(spec)
		if err != nil {
			return nil, fmt.Errorf("the slot %s: %w", name, err)
		}
		finders[name] = finder
	}
	return finders, nil
}

// strayKey names a key that is set but belongs to another type.
func strayKey(s value.SlotSpec) (key, owner string) {
	switch {
	case s.Pattern != "" && s.Type != "id" && s.Type != "text":
		return "pattern", "id or text"
	case s.Group != "" && s.Type != "text":
		return "group", "text"
	case s.Many && (s.Type == "date" || s.Type == "money"): // two readings of one would pass for two
		return "many", "id, email, enum or text"
	case len(s.Values) > 0 && s.Type != "enum":
		return "values", "enum"
	case s.Currency != "" && s.Type != "money":
		return "currency", "money"
	}
	return "", ""
}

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
	for v := range f.scan(strings.Map(plainRune, text), c) {
		if len(v) > MaxLength || !f.many && slices.Contains(values, v) {
			continue
		}
		if values = append(values, v); len(values) == most {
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
