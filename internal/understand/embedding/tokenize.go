package embedding

const (
	// A shorter word is one edit away from too many others to guess which was meant.
	minTypoBytes = 5
	// A shorter beginning says little about its word.
	minStemBytes = 4
	// Anything longer is a code, or a script without spaces.
	maxWordBytes = 24
	// A guess costs hundreds of look-ups, so a text of gibberish gets few.
	maxGuesses = 8
)

// corrections caches the guesses at typos during one call. Its texts are often a ticket and that ticket's parts, so words repeat.
type corrections map[string]correction

type correction struct {
	row   row
	found bool
}

// tokenize returns the rows of words, and the words that have none.
// It reads an unknown word as a typo or, failing that, by its longest known beginning.
func (t *Table) tokenize(words []string, typos corrections) (rows []row, unknown []string) {
	rows = make([]row, 0, len(words))
	guesses := 0
	for _, word := range words {
		if len(word) > maxWordBytes {
			unknown = append(unknown, word)
			continue
		}
		wordRow, found := t.words.find(word)
		if !found && len(word) >= minTypoBytes && guesses < maxGuesses {
			guesses++
			wordRow, found = t.correctOnce(word, typos)
		}
		if found {
			rows = append(rows, wordRow)
			continue
		}
		before := len(rows)
		rows = t.appendStems(rows, word)
		if len(rows) == before {
			unknown = append(unknown, word)
		}
	}
	return rows, unknown
}

// correctOnce is correct, with its results cached in typos.
func (t *Table) correctOnce(word string, typos corrections) (row, bool) {
	guess, cached := typos[word]
	if !cached {
		guess.row, guess.found = t.correct(word)
		typos[word] = guess
	}
	return guess.row, guess.found
}

// correct finds the most frequent word that is one edit away.
func (t *Table) correct(word string) (best row, found bool) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	var buf [maxWordBytes + 1]byte
	try := func(head, middle, tail string) {
		edited := append(append(append(buf[:0], head...), middle...), tail...)
		if r, ok := t.words.find(string(edited)); ok && (!found || r < best) {
			best, found = r, true
		}
	}
	// People seldom mistype the first letter.
	for i := 1; i <= len(word); i++ {
		head, tail := word[:i], word[i:]
		for j := range len(letters) {
			try(head, letters[j:j+1], tail) // insert
			if tail != "" {
				try(head, letters[j:j+1], tail[1:]) // replace
			}
		}
		if tail != "" {
			try(head, "", tail[1:]) // delete
		}
		if len(tail) > 1 {
			try(head, string([]byte{tail[1], tail[0]}), tail[2:]) // swap
		}
	}
	return best, found
}

// appendStems appends the longest known word that begins word, and so on with
// the rest. That covers both unseen endings and missing spaces.
func (t *Table) appendStems(rows []row, word string) []row {
	for end := len(word); end >= minStemBytes; end-- {
		if r, ok := t.words.find(word[:end]); ok {
			return t.appendStems(append(rows, r), word[end:])
		}
	}
	return rows
}
