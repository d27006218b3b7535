package slot

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/base/phrase"
)

// An enum maps folded phrases to the values they mean.
type enum struct {
	meaning map[string]string
	longest int // words in the longest phrase
}

func enumScanner(values map[string][]string) (scanner, error) {
	if len(values) == 0 {
		return nil, errors.New("an enum slot needs values, such as values: { card: [credit card, cartão] }")
	}
	e := enum{meaning: map[string]string{}}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		if len(value) > MaxLength {
			return nil, fmt.Errorf("the value %.20q… is over %d bytes: shorten it", value, MaxLength)
		}
		for _, wording := range append([]string{value}, values[value]...) {
			if err := e.add(wording, value); err != nil {
				return nil, err
			}
		}
	}
	return e.scan, nil
}

func (e *enum) add(wording, value string) error {
	words := foldedWords(wording)
	if len(words) == 0 {
		return fmt.Errorf("%q under the value %q has no letter or digit: replace it with a word", wording, value)
	}
	key := strings.Join(words, " ")
	if other, ok := e.meaning[key]; ok && other != value {
		return fmt.Errorf("%q means both %q and %q: keep it under one of them", wording, other, value)
	}
	e.meaning[key] = value
	e.longest = max(e.longest, len(words))
	return nil
}

func (e *enum) scan(text string, _ Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for words := foldedWords(text); len(words) > 0; {
			value, n := e.match(words)
			if n > 0 && !yield(value) {
				return
			}
			words = words[max(n, 1):]
		}
	}
}

// match finds the longest phrase that starts words, so that "gift card" isn't
// also read as "card". It returns the value and the words used.
func (e *enum) match(words []string) (string, int) {
	for n := min(e.longest, len(words)); n > 0; n-- {
		if value, ok := e.meaning[strings.Join(words[:n], " ")]; ok {
			return value, n
		}
	}
	return "", 0
}

// foldedWords splits s into words without case or accents. An apostrophe
// doesn't split, or "I'm" would name the size M.
func foldedWords(s string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '\'', r == '’':
			return -1
		case unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, phrase.StripAccents(s)))
}
