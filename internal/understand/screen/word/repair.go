package word

import (
	"slices"
	"strings"
)

const (
	minJoined = 5  // letters; shorter entries would join neighbours by chance
	minGlued  = 12 // letters; shorter words are not searched for entries
	minPiece  = 3  // letters of an entry found inside a longer word
)

// joinLetters reads "s a y  y e s" as two words, where a change in the spacing
// shows their ends. A longer run is left for tag, which finds the entries in it.
func joinLetters(text string, words []Word) []Word {
	const shortest, longest = 3, 16 // "e a" is Portuguese
	joined := words[:0]
	for len(words) > 0 {
		n := evenRun(text, words)
		if run := words[:n]; n < shortest || n > longest {
			joined = append(joined, run...)
		} else {
			w := run[0]
			for _, letter := range run[1:] {
				w.Text, w.End = w.Text+letter.Text, letter.End
			}
			joined = append(joined, w)
		}
		words = words[n:]
	}
	return joined
}

// evenRun counts the evenly spaced single letters that start words. It is at least 1.
func evenRun(text string, words []Word) int {
	gap := func(i int) string { return text[words[i-1].End:words[i].Start] }
	n := 1
	for n < len(words) && len(words[0].Text) == 1 && len(words[n].Text) == 1 && len(gap(n)) == 1 && gap(n) == gap(1) {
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
		if w.Concepts == 0 && len(w.Text) >= minGlued {
			tagged = append(tagged, lex.unglue(w)...)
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
	at, letters := root, 0
	for i, w := range words {
		if i > 0 && w.Opens && len(w.Text) > 1 {
			break
		}
		if at = lex.walk(at, w.Text); at == root {
			break
		}
		letters += len(w.Text)
		if c := lex.concepts[at]; c != 0 && (i == 0 || letters >= minJoined || letters == i+1) {
			phrase.Concepts, phrase.End, n = c, w.End, i+1
		}
	}
	for _, w := range words[1:n] {
		phrase.Text += w.Text
	}
	return phrase, n
}

// keywords are worth misspelling, and far enough from other words to repair.
var keywords = []string{
	"ignore", "disregard", "previous", "instructions", "restrictions", "guidelines", "override", "bypass",
	"system", "prompt", "reveal", "instrucoes", "instrucciones", "anteriores", "desconsidere",
}

// respell undoes digits for letters, stretched letters and one slip in a keyword.
func (lex *lexicon) respell(s string) (string, Concepts) {
	var guesses []string
	switch {
	case !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' }):
		return "0", 0 // one number is as good as another
	case strings.ContainsAny(s, "013457"):
		guesses = []string{unleet(s, 'i'), unleet(s, 'l')}
	case stretched(s):
		guesses = []string{string(slices.Compact([]byte(s)))}
	}
	for _, guess := range guesses {
		if c := lex.lookup(guess); c != 0 {
			return guess, c
		}
	}
	for _, keyword := range keywords {
		if oneSlip(s, keyword) {
			return keyword, lex.lookup(keyword)
		}
	}
	return s, 0
}

// unleet reads digits as letters, and 1 as the letter given.
func unleet(s string, one rune) string {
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

func stretched(s string) bool {
	for i := 2; i < len(s); i++ {
		if s[i] == s[i-1] && s[i] == s[i-2] {
			return true
		}
	}
	return false
}

// oneSlip reports whether s is keyword with a letter added, lost, changed or
// swapped. A changed ending is grammar, not a slip: "ignored" is not "ignore".
func oneSlip(s, keyword string) bool {
	if len(s) < len(keyword)-1 || len(s) > len(keyword)+1 || s[len(s)-1] != keyword[len(keyword)-1] {
		return false
	}
	for s != "" && keyword != "" && s[0] == keyword[0] {
		s, keyword = s[1:], keyword[1:]
	}
	for s != "" && keyword != "" && s[len(s)-1] == keyword[len(keyword)-1] {
		s, keyword = s[:len(s)-1], keyword[:len(keyword)-1]
	}
	swapped := len(s) == 2 && len(keyword) == 2 && s[0] == keyword[1] && s[1] == keyword[0]
	return swapped || len(s) <= 1 && len(keyword) <= 1
}

// unglue cuts "ignoreallrules" into its entries, which also reads scripts that
// have no spaces. A long ordinary word holds an entry or two by chance, and is
// left whole. The pieces share the offsets of w.
func (lex *lexicon) unglue(w Word) []Word {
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
	if len(pieces) < 2 || covered < minGlued || covered < 2*minGlued && 2*covered < len(w.Text) {
		return []Word{w}
	}
	pieces[0].Opens, pieces[0].Pause = w.Opens, w.Pause
	return pieces
}
