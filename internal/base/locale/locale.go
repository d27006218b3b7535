// Package locale writes money, dates and lists as a customer expects to read them.
// A locale is a language with a region's conventions, and is named by a BCP 47 tag such as pt-BR.
package locale

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
)

// A Locale writes values for one language and region. Dates and lists are in words in English, Portuguese and Spanish;
// any other language gets ISO dates and lists joined by commas.
type Locale struct {
	tag language.Tag
}

// Parse reads a BCP 47 tag such as "pt-BR".
func Parse(tag string) (Locale, error) {
	parsed, err := language.Parse(tag)
	if err != nil {
		return Locale{}, fmt.Errorf("%q is not a language tag such as en-US or pt-BR", tag)
	}
	return Locale{parsed}, nil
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

// region returns the tag's region or, if it has none, the likeliest: BR for pt.
func (l Locale) region() string {
	region, _ := l.tag.Region()
	return region.String()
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
	conjunction, known := conjunctions[l.Language()]
	last := len(items) - 1
	if !known || last < 1 {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:last], ", ") + conjunction + items[last]
}
