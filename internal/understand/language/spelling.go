package language

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// accent returns the plain form of a lower-case letter and the languages that
// write it with this accent.
func accent(r rune) (rune, set) {
	switch r {
	case 'ã':
		return 'a', pt
	case 'õ':
		return 'o', pt
	case 'á':
		return 'a', pt | es
	case 'í':
		return 'i', pt | es
	case 'ó':
		return 'o', pt | es
	case 'ú':
		return 'u', pt | es
	case 'é':
		return 'e', pt | es | fr | it
	case 'ñ':
		return 'n', es
	case 'ç':
		return 'c', pt | fr
	case 'â':
		return 'a', pt | fr
	case 'ê':
		return 'e', pt | fr
	case 'ô':
		return 'o', pt | fr
	case 'à':
		return 'a', pt | fr | it
	case 'è':
		return 'e', fr | it
	case 'ù':
		return 'u', fr | it
	case 'ì':
		return 'i', it
	case 'ò':
		return 'o', it
	case 'î':
		return 'i', fr
	case 'û':
		return 'u', fr
	case 'ä':
		return 'a', de
	case 'ö':
		return 'o', de
	case 'ü':
		return 'u', de
	case 'ß':
		return 's', de
	}
	return r, 0
}

func unaccented(r rune) rune {
	plain, _ := accent(r)
	return plain
}

// byAccents returns the languages that have all of word's accents, or none if
// it has no accents.
func byAccents(word string) set {
	var languages set
	for _, r := range word {
		switch _, s := accent(r); {
		case languages == 0:
			languages = s
		case s != 0:
			languages &= s
		}
	}
	return languages
}

// endings are tried in order, so one comes before any that it ends with.
var endings = [...]struct {
	suffix    string
	languages set
}{
	{"cao", pt}, {"coes", pt}, {"sao", pt}, {"dade", pt}, {"agem", pt}, {"inho", pt}, {"inha", pt},
	{"eiro", pt}, {"eira", pt}, {"aram", pt}, {"avel", pt}, {"ivel", pt},
	{"cion", es}, {"ciones", es}, {"dad", es}, {"miento", es}, {"aron", es}, {"iendo", es},
	{"zione", it}, {"zioni", it}, {"aggio", it}, {"ato", it | pt},
	{"mento", pt | it}, {"mente", pt | es | it}, {"ando", pt | es | it},
	{"ado", pt | es}, {"ada", pt | es}, {"ido", pt | es}, {"ida", pt | es}, {"ados", pt | es}, {"amos", pt | es},
	{"ung", de}, {"ungen", de}, {"keit", de}, {"lich", de}, {"isch", de}, {"lijk", nl}, {"heid", nl},
	{"eux", fr}, {"aux", fr}, {"eur", fr}, {"sion", en | es | fr}, {"tion", en | fr}, {"tions", en | fr}, {"ment", en | fr},
	{"ing", en}, {"ed", en}, {"ly", en}, {"ness", en}, {"ght", en}, {"ship", en}, {"ty", en}, {"ful", en},
}

// byEnding returns the languages that a word's ending is typical of.
func byEnding(word string) set {
	const leastStem, leastSuffix = 3, 2
	if len(word) < leastStem+leastSuffix {
		return 0
	}
	for _, e := range &endings {
		if word[len(word)-1] == e.suffix[len(e.suffix)-1] && len(word) >= leastStem+len(e.suffix) && strings.HasSuffix(word, e.suffix) {
			return e.languages
		}
	}
	return 0
}

var scripts = [...]struct {
	letters *unicode.RangeTable
	code    string
}{
	{unicode.Cyrillic, "ru"}, {unicode.Greek, "el"}, {unicode.Arabic, "ar"}, {unicode.Hebrew, "he"},
	{unicode.Devanagari, "hi"}, {unicode.Thai, "th"}, {unicode.Hangul, "ko"},
	{unicode.Hiragana, "ja"}, {unicode.Katakana, "ja"},
	{unicode.Han, "zh"}, // last, since Japanese and Korean use it too
}

// byScript names the language of a text that is mostly not in Latin letters.
func byScript(text string) string {
	latin, other, first := 0, 0, len(scripts)
	for _, r := range text {
		if r < utf8.RuneSelf {
			if unicode.IsLetter(r) {
				latin++
			}
			continue
		}
		for i, s := range scripts {
			if unicode.Is(s.letters, r) {
				other, first = other+1, min(first, i)
				break
			}
		}
	}
	if other <= latin {
		return ""
	}
	return scripts[first].code
}
