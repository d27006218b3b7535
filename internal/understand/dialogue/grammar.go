package dialogue

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/base/phrase"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The grammars of a yes and of a retraction account for every word and sign of a message.
// So a word that they don't know can only cost a question, and never pass for agreement.

// longestPlainBytes bounds a message that a grammar reads. It is far more than any plain answer.
const longestPlainBytes = 400

// A vocabulary is a set of phrases, each as normalised words with spaces between.
type vocabulary map[string]bool

// longestPhrase is the most words that a phrase may have.
const longestPhrase = 8

func vocabularyOf(lists ...string) vocabulary {
	v := vocabulary{}
	for _, list := range lists {
		for p := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
			if words := normalise(p); len(words) > 0 {
				v[strings.Join(words, " ")] = true
			}
		}
	}
	return v
}

// pairs returns a list with each first phrase followed by each second.
func pairs(firsts, seconds string) string {
	var all []string
	for first := range strings.SplitSeq(firsts, ",") {
		for second := range strings.SplitSeq(seconds, ",") {
			all = append(all, first+" "+second)
		}
	}
	return strings.Join(all, ",")
}

var spellings = strings.NewReplacer("'", "", "’", "", "´", "", "`", "", "👍", " ok ", "👌", " ok ", "✅", " ok ", "✔", " ok ")

// normalise returns a text's words, in which "That's" and "thats", or "yes" and "yesss", are the same.
func normalise(text string) []string {
	words := phrase.Fold(spellings.Replace(text)).Words()
	for i, word := range words {
		words[i] = string(slices.CompactFunc([]rune(word), func(a, b rune) bool { return a == b && unicode.IsLetter(a) }))
	}
	return words
}

// match returns how many of the first words make the vocabulary's longest phrase.
func (v vocabulary) match(words []string) int {
	n := min(len(words), longestPhrase)
	for n > 0 && !v[strings.Join(words[:n], " ")] {
		n--
	}
	return n
}

// in reports whether one of the phrases is anywhere among the words.
func (v vocabulary) in(words []string) bool {
	for i := range words {
		if v.match(words[i:]) > 0 {
			return true
		}
	}
	return false
}

// without returns the words less the vocabulary's phrases.
func (v vocabulary) without(words []string) (rest []string) {
	for len(words) > 0 {
		n := v.match(words)
		if n == 0 {
			rest = append(rest, words[0])
		}
		words = words[max(1, n):]
	}
	return rest
}

// parse reads words as phrases, always the longest. It reports whether one was of the wanted kind, and returns the words of no phrase.
func parse(words []string, wanted vocabulary, others ...vocabulary) (found bool, unknown []string) {
	for len(words) > 0 {
		n := wanted.match(words)
		longest := n
		for _, v := range others {
			longest = max(longest, v.match(words))
		}
		if longest == 0 && words[0] != pause {
			unknown = append(unknown, words[0])
		}
		found, words = found || n > 0 && n == longest, words[max(1, longest):]
	}
	return found, unknown
}

// plainSigns are the signs that don't change what words say. A question mark or a frown would.
const plainSigns = ".,;:!¡-–—…'’´`\"“”#*$€£%/@&+()👍👌✅✔🙏😊🙂😀😃😄😁☺❤\uFE0F🏻🏼🏽🏾🏿"

var frowns = []string{":(", ":-(", ":/", ":-/", "-1"}

// plainWords returns all that the sender wrote, or nothing if a grammar could miss a part of it.
func (m Message) plainWords(r *pb.Request) (words []string) {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.White_Space) && !strings.ContainsRune(plainSigns, r)
	}
	frown := func(field string) bool { return slices.Contains(frowns, field) }
	if m.Forwarded || len(m.Text) > longestPlainBytes || strings.ContainsFunc(m.Text, odd) || slices.ContainsFunc(strings.Fields(m.Text), frown) ||
		slices.ContainsFunc(m.Signature, isAfterthought) || m.subjectObjects(r) {
		return nil
	}
	for _, clause := range clauseEnd.Split(m.Text, -1) {
		if next := normalise(clause); len(next) > 0 {
			words = append(append(words, next...), pause)
		}
	}
	return words
}

// pause follows each clause among plain words. No phrase spans it, so "não, cancele" is not "não cancele".
const pause = ","

var clauseEnd = regexp.MustCompile(`[,.;:!…\n]|\s[-–—]+\s`)

// ownName holds the ways in which the sender may sign: their address, its words, and a line in capitals that starts with one of those.
func (m Message) ownName() vocabulary {
	local, _, _ := strings.Cut(m.Sender, "@")
	names := strings.FieldsFunc(local, func(r rune) bool { return !unicode.IsLetter(r) })
	own := vocabularyOf(names...)
	for line := range strings.Lines(m.Text) {
		const longestName = 4
		if words := normalise(line); len(words) > 0 && len(words) <= longestName && own[words[0]] && !isAfterthought(line) && !isReference(line) {
			names = append(names, line)
		}
	}
	names = append(names, strings.Split(m.Sender, ".")...) // as its full stops divide it
	return vocabularyOf(slices.DeleteFunc(names, func(name string) bool { return reservations.in(normalise(name)) })...)
}

// isCourtesy reports whether the whole message only thanks, greets or agrees.
func (m Message) isCourtesy(r *pb.Request) bool {
	words := m.plainWords(r)
	_, unknown := parse(words, affirmations, courtesies, m.ownName())
	return len(words) > 0 && len(unknown) == 0 && !reservations.in(words)
}
