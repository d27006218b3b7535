package language

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/base/phrase"
)

// accentLanguages gives, for each accented letter in lower case, the known languages that write it.
var accentLanguages = [unicode.MaxLatin1 + 1]set{
	'ã': pt, 'õ': pt,
	'á': pt | es, 'í': pt | es, 'ó': pt | es, 'ú': pt | es,
	'é': pt | es | fr | it,
	'ñ': es,
	'ç': pt | fr, 'â': pt | fr, 'ê': pt | fr, 'ô': pt | fr,
	'à': pt | fr | it,
	'è': fr | it, 'ù': fr | it,
	'ì': it, 'ò': it,
	'î': fr, 'û': fr,
	'ä': de, 'ö': de, 'ü': de, 'ß': de,
}

// byAccent returns the known languages that write an accented letter. It returns none for any other character.
func byAccent(letter rune) set {
	if letter > unicode.MaxLatin1 {
		return 0
	}
	return accentLanguages[letter]
}

// byAccents returns the languages that have all of word's accents, or none if
// it has no accents.
func byAccents(word string) set {
	var languages set
	for _, letter := range word {
		switch writers := byAccent(letter); {
		case languages == 0:
			languages = writers
		case writers != 0:
			languages &= writers
		}
	}
	return languages
}

// stripKnownAccent returns a letter as the lexicon spells it. An accent that accentLanguages lacks stays,
// so that a word from another language doesn't match a listed one.
func stripKnownAccent(letter rune) rune {
	if byAccent(letter) == 0 {
		return letter
	}
	return baseLetters()[letter]
}

// baseLetters holds each Latin-1 letter without its accent, so that Detect needn't decompose every word.
var baseLetters = sync.OnceValue(func() []rune {
	letters := make([]rune, len(accentLanguages))
	for i := range letters {
		letters[i], _ = utf8.DecodeRuneInString(phrase.StripAccents(string(rune(i))))
	}
	letters['ß'] = 's' // Unicode doesn't decompose it
	return letters
})
