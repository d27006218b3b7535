package language

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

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
	for _, ending := range &endings {
		if word[len(word)-1] != ending.suffix[len(ending.suffix)-1] {
			continue // a quick way to rule most endings out
		}
		if len(word) >= leastStem+len(ending.suffix) && strings.HasSuffix(word, ending.suffix) {
			return ending.languages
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
	var latin, other int  // counts of letters
	first := len(scripts) // the earliest of the scripts that the text uses
	for _, r := range text {
		if r < utf8.RuneSelf {
			if unicode.IsLetter(r) {
				latin++
			}
			continue
		}
		for i, s := range scripts {
			if unicode.Is(s.letters, r) {
				other++
				first = min(first, i)
				break
			}
		}
	}
	if other <= latin {
		return ""
	}
	return scripts[first].code
}
