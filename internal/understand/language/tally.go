package language

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Points for one word.
const (
	listedPoints   = 420 // divisible by every size of set
	spellingPoints = listedPoints / 2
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

// count weighs a word in lower case. One that was capitalised may be a name,
// which can come from any language.
func (t *tally) count(word string, capitalised bool) {
	if !capitalised && isForeign(word) {
		t.words++
		t.foreign++
		return
	}
	plain, accented := word, set(0)
	if !isASCII(word) {
		plain, accented = strings.Map(stripKnownAccent, word), byAccents(word)
	}
	ending := byEnding(plain)
	languages, points := evidence(word, lexicon()[plain], accented, ending)
	if !capitalised || points == listedPoints {
		t.words++
	}
	explained := points
	if utf8.RuneCountInString(word) <= 2 || points < listedPoints && ending == 0 {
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

// best breaks a tie by the order of codes.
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

// verdict wants a fifth of the words explained, and two more for each foreign one.
func (t *tally) verdict() string {
	best, tied := t.best()
	fits := t.explained[best] >= t.words*listedPoints/5+2*t.foreign*listedPoints
	switch {
	case fits && tied && best == 0: // a tie with English, as in "no", tells nothing
		return ""
	case fits:
		return codes[best]
	case t.foreign > 0 && t.words > 1, t.words >= 8 && t.explained[best] < t.words*listedPoints/10:
		return other
	}
	return ""
}
