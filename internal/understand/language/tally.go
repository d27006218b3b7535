package language

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Points for one word.
const (
	listedPoints   = 420              // for a word in the lexicon; it divides evenly among any number of the languages
	spellingPoints = listedPoints / 2 // for a word that is known only by its accents or its ending
)

// A tally asks two things of a text: which known language fits it best, and
// whether that one fits well. Czech has "a", "se" and "á", so its best fit is
// Portuguese, which leaves most of its words unexplained.
type tally struct {
	points    [len(codes)]int // a word's points are shared among its languages
	explained [len(codes)]int // each of its languages gets them in full
	words     int             // not counting names
	foreign   int             // words that no known language could have
}

// count adds a word in lower case to the tally. A name can come from any language,
// so a word that may be one never counts as foreign.
func (t *tally) count(word string, mayBeName bool) {
	if !mayBeName && isForeign(word) {
		t.words++
		t.foreign++
		return
	}
	plain := word
	var accented set
	if !isASCII(word) {
		plain = strings.Map(stripKnownAccent, word)
		accented = byAccents(word)
	}
	ending := byEnding(plain)
	languages, points := evidence(word, lexicon()[plain], accented, ending)
	if !mayBeName || points == listedPoints {
		t.words++
	}
	explained := points
	onlyByAccents := points < listedPoints && ending == 0
	if utf8.RuneCountInString(word) <= 2 || onlyByAccents {
		explained /= 2 // short words and accents turn up by chance in many languages
	}
	for i := range codes {
		if languages&(1<<i) != 0 {
			t.points[i] += points / bits.OnesCount8(uint8(languages))
			t.explained[i] += explained
		}
	}
}

// evidence returns the languages that word could belong to, and how surely,
// from those that list it, have its accents and have its ending.
func evidence(word string, listed, accented, ending set) (languages set, points int) {
	switch {
	case listed&accented != 0:
		return listed & accented, listedPoints
	case accented&ending != 0:
		return accented & ending, spellingPoints
	case accented != 0:
		return accented, spellingPoints
	case listed != 0 && len(word) == 1: // as likely an initial or a size
		return listed, spellingPoints
	case listed != 0:
		return listed, listedPoints
	}
	return ending, spellingPoints
}

// best returns the index in codes of the language with most points. Of several that tie, it returns the first.
func (t *tally) best() (index int, tied bool) {
	for i := 1; i < len(codes); i++ {
		switch {
		case t.points[i] > t.points[index]:
			index, tied = i, false
		case t.points[i] == t.points[index]:
			tied = true
		}
	}
	return index, tied
}

// verdict returns what Detect does. The best language fits if it explains a fifth of the words,
// and two more words for each foreign one.
func (t *tally) verdict() string {
	best, tied := t.best()
	fits := t.explained[best] >= t.words*listedPoints/5+2*t.foreign*listedPoints
	hasForeignWords := t.foreign > 0 && t.words > 1
	longAndUnexplained := t.words >= 8 && t.explained[best] < t.words*listedPoints/10
	switch {
	case fits && tied && codes[best] == "en": // a tie with English, as in "no", tells nothing
		return ""
	case fits:
		return codes[best]
	case hasForeignWords || longAndUnexplained:
		return undetermined
	}
	return ""
}
