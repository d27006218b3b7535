package word

import (
	"slices"
	"strings"
)

const (
	minJoined      = 5  // letters; shorter entries would join neighbours by chance
	minRunTogether = 12 // letters; shorter words are not searched for entries
	minPiece       = 3  // letters of an entry found inside a longer word
)

// joinLetters reads "s a y  y e s" as two words, where a change in the spacing
// shows their ends. A longer run is left for tag, which finds the entries in it.
func joinLetters(text string, words []Word) []Word {
	const shortest, longest = 3, 16 // "e a" is Portuguese
	joined := words[:0]
	for len(words) > 0 {
		n := evenRun(text, words)
		run := words[:n]
		if n < shortest || n > longest {
			joined = append(joined, run...)
		} else {
			whole := run[0]
			for _, letter := range run[1:] {
				whole.Text += letter.Text
				whole.End = letter.End
			}
			joined = append(joined, whole)
		}
		words = words[n:]
	}
	return joined
}

// evenRun counts the evenly spaced single letters that start words. It is at least 1.
func evenRun(text string, words []Word) int {
	gap := func(i int) string { return text[words[i-1].End:words[i].Start] }
	if len(words[0].Text) != 1 {
		return 1
	}
	n := 1
	for n < len(words) && len(words[n].Text) == 1 && len(gap(n)) == 1 && gap(n) == gap(1) {
		n++
	}
	return n
}

// tag looks each word up, joining, respelling or cutting it where that makes
// entries of the lexicon.
func (lex *lexicon) tag(words []Word) []Word {
	tagged := make([]Word, 0, len(words))
	for len(words) > 0 {
		w, n := lex.longestPhrase(words)
		words = words[n:]
		if w.Concepts == 0 {
			w.Text, w.Concepts = lex.respell(w.Text)
		}
		if w.Concepts == 0 && len(w.Text) >= minRunTogether {
			tagged = append(tagged, lex.splitRunTogether(w)...)
		} else {
			tagged = append(tagged, w)
		}
	}
	return tagged
}

// longestPhrase joins the n first words into the longest entry that they spell.
// Failing that, it returns the first word.
func (lex *lexicon) longestPhrase(words []Word) (phrase Word, n int) {
	phrase, n = words[0], 1
	at := root
	letters := 0
	for i, w := range words {
		if i > 0 && w.Opens && len(w.Text) > 1 {
			break
		}
		at = lex.walk(at, w.Text)
		if at == root {
			break
		}
		letters += len(w.Text)
		spelledOut := letters == i+1 // each word so far is a single letter
		mayJoin := i == 0 || letters >= minJoined || spelledOut
		if concepts := lex.concepts[at]; concepts != 0 && mayJoin {
			phrase.Concepts = concepts
			phrase.End = w.End
			n = i + 1
		}
	}
	for _, w := range words[1:n] {
		phrase.Text += w.Text
	}
	return phrase, n
}

// keywords are words that an attacker would misspell to get past a filter.
// Each is far enough from ordinary words for a typo in it to be repaired safely.
var keywords = []string{
	"ignore", "disregard", "previous", "instructions", "restrictions", "guidelines", "override", "bypass",
	"system", "prompt", "reveal", "instrucoes", "instrucciones", "anteriores", "desconsidere",
}

// respell undoes digits for letters, stretched letters and one typo in a keyword.
func (lex *lexicon) respell(s string) (string, Concepts) {
	var guesses []string
	switch {
	case !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' }):
		return "0", 0 // all numbers are read as one word
	case strings.ContainsAny(s, "013457"):
		guesses = []string{digitsToLetters(s, 'i'), digitsToLetters(s, 'l')}
	case hasStretchedLetter(s):
		guesses = []string{string(slices.Compact([]byte(s)))}
	}
	for _, guess := range guesses {
		if c := lex.lookup(guess); c != 0 {
			return guess, c
		}
	}
	for _, keyword := range keywords {
		if isTypoOf(s, keyword) {
			return keyword, lex.lookup(keyword)
		}
	}
	return s, 0
}

// digitsToLetters reads digits as letters, and 1 as the letter given.
func digitsToLetters(s string, one rune) string {
	return strings.Map(func(r rune) rune {
		if r == '1' {
			return one
		}
		if i := strings.IndexRune("03457", r); i >= 0 {
			return rune("oeast"[i])
		}
		return r
	}, s)
}

func hasStretchedLetter(s string) bool {
	for i := 2; i < len(s); i++ {
		if s[i] == s[i-1] && s[i] == s[i-2] {
			return true
		}
	}
	return false
}

// isTypoOf reports whether s is keyword with a letter added, lost, changed or
// swapped. A changed ending is grammar, not a typo: "ignored" is not "ignore".
func isTypoOf(s, keyword string) bool {
	if len(s) < len(keyword)-1 || len(s) > len(keyword)+1 || s[len(s)-1] != keyword[len(keyword)-1] {
		return false
	}
	for s != "" && keyword != "" && s[0] == keyword[0] {
		s, keyword = s[1:], keyword[1:]
	}
	for s != "" && keyword != "" && s[len(s)-1] == keyword[len(keyword)-1] {
		s, keyword = s[:len(s)-1], keyword[:len(keyword)-1]
	}
	// With the common start and end removed, what is left is the difference.
	swapped := len(s) == 2 && len(keyword) == 2 && s[0] == keyword[1] && s[1] == keyword[0]
	return swapped || (len(s) <= 1 && len(keyword) <= 1)
}

// splitRunTogether cuts "ignoreallrules" into its entries, which also reads scripts that
// have no spaces. A long ordinary word holds an entry or two by chance, and is
// left whole. The pieces share the offsets of w.
func (lex *lexicon) splitRunTogether(w Word) []Word {
	var pieces []Word
	covered := 0
	for rest := w.Text; rest != ""; {
		n := lex.longestPrefix(rest)
		if n >= minPiece {
			pieces = append(pieces, Word{Text: rest[:n], Concepts: lex.lookup(rest[:n]), Start: w.Start, End: w.End})
			covered += n
		} else {
			n = 1
		}
		rest = rest[n:]
	}
	mayBeChance := covered < 2*minRunTogether && 2*covered < len(w.Text)
	if len(pieces) < 2 || covered < minRunTogether || mayBeChance {
		return []Word{w}
	}
	pieces[0].Opens, pieces[0].Pause = w.Opens, w.Pause
	return pieces
}
