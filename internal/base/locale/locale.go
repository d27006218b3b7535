// Package locale writes money, dates and lists as a customer expects to read them.
package locale

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/interlock/interlock/internal/base/money"
)

// A Locale is a language with its regional habits. English, Portuguese and Spanish are
// written out; any other language gets ISO dates and lists joined by commas.
type Locale struct {
	tag language.Tag
}

// Parse reads a BCP 47 tag such as "pt-BR".
func Parse(tag string) (Locale, error) {
	t, err := language.Parse(tag)
	if err != nil {
		return Locale{}, fmt.Errorf("%q is not a language tag such as en-US or pt-BR", tag)
	}
	return Locale{t}, nil
}

// CheckLanguage checks a key under which a text is kept: a language without its region.
func CheckLanguage(key string) error {
	if l, err := Parse(key); err != nil || l.Language() != key {
		return fmt.Errorf("%q is not a language such as en or pt; regions belong in tenant.yaml's locales", key)
	}
	return nil
}

func (l Locale) String() string { return l.tag.String() }

// Language returns the tag without its region, as templates are keyed.
func (l Locale) Language() string {
	base, _ := l.tag.Base()
	return base.String()
}

func (l Locale) region() string {
	region, _ := l.tag.Region()
	return region.String()
}

// Money writes an amount with its symbol: $1,234.56 or R$ 1.234,56.
func (l Locale) Money(a money.Amount) string {
	latin, _ := l.tag.SetTypeForKey("nu", "latn") // the fraction below is in Latin digits
	p := message.NewPrinter(latin)
	digits, negative := strings.CutPrefix(a.Decimal(), "-")
	whole, fraction, hasFraction := strings.Cut(digits, ".")
	units, _ := strconv.ParseInt(whole, 10, 64) // an Amount always fits
	number := p.Sprintf("%d", units)
	if hasFraction {
		number += strings.Trim(p.Sprintf("%.1f", 0.0), "0") + fraction
	}
	sign, symbol := "", a.Currency().String()
	if unit, err := currency.ParseISO(symbol); err == nil { // x/text lacks the newest currencies
		symbol = p.Sprint(currency.Symbol(unit))
	}
	if negative {
		sign = "-"
	}
	switch {
	case l.Language() == "en" && symbol != a.Currency().String():
		return sign + symbol + number
	case l.Language() == "en" || l.region() == "BR":
		return sign + symbol + " " + number
	default:
		return sign + number + " " + symbol
	}
}

var months = map[string][]string{
	"pt": strings.Fields("janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"),
	"es": strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"),
}

// Date writes the calendar day of t, with the month in words so that it can't be misread.
func (l Locale) Date(t time.Time) string {
	switch names := months[l.Language()]; {
	case names != nil:
		return fmt.Sprintf("%d de %s de %d", t.Day(), names[t.Month()-1], t.Year())
	case l.Language() != "en":
		return t.Format(time.DateOnly)
	case l.region() == "US":
		return t.Format("January 2, 2006")
	default:
		return t.Format("2 January 2006")
	}
}

var conjunctions = map[string]string{"en": " and ", "pt": " e ", "es": " y "}

// List joins items as a sentence does: a, b and c.
func (l Locale) List(items []string) string {
	and, known := conjunctions[l.Language()]
	last := len(items) - 1
	if !known || last < 1 {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:last], ", ") + and + items[last]
}
