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

const (
	// maxGrammarBytes bounds a message that a grammar reads. It is far more than any plain answer.
	maxGrammarBytes = 400
	// maxPhraseWords is the most words that a phrase may have.
	maxPhraseWords = 8
)

// A vocabulary is a set of phrases, each as normalised words with spaces between.
type vocabulary map[string]bool

// vocabularyOf reads lists that have commas or line ends between their phrases.
func vocabularyOf(lists ...string) vocabulary {
	phrases := vocabulary{}
	for _, list := range lists {
		for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
			if words := normalise(entry); len(words) > 0 {
				phrases[strings.Join(words, " ")] = true
			}
		}
	}
	return phrases
}

// pairs returns a list with each first phrase followed by each second. All three lists are separated by commas alone.
func pairs(firsts, seconds string) string {
	var all []string
	for first := range strings.SplitSeq(firsts, ",") {
		for second := range strings.SplitSeq(seconds, ",") {
			all = append(all, first+" "+second)
		}
	}
	return strings.Join(all, ",")
}

// spellings drops apostrophes, and spells out the emoji that mean "ok".
var spellings = strings.NewReplacer("'", "", "’", "", "´", "", "`", "", "👍", " ok ", "👌", " ok ", "✅", " ok ", "✔", " ok ")

// normalise returns a text's words, in which "That's" and "thats", or "yes" and "yesss", are the same.
func normalise(text string) []string {
	words := phrase.Fold(spellings.Replace(text)).Words()
	for i, word := range words {
		words[i] = string(slices.CompactFunc([]rune(word), func(a, b rune) bool { return a == b && unicode.IsLetter(a) }))
	}
	return words
}

// match returns the length of the longest phrase that the words start with, or 0 if they start with none.
func (v vocabulary) match(words []string) int {
	n := min(len(words), maxPhraseWords)
	for n > 0 && !v[strings.Join(words[:n], " ")] {
		n--
	}
	return n
}

// occursIn reports whether one of the phrases is anywhere among the words.
func (v vocabulary) occursIn(words []string) bool {
	for i := range words {
		if v.match(words[i:]) > 0 {
			return true
		}
	}
	return false
}

// removeFrom returns the words without the vocabulary's phrases.
func (v vocabulary) removeFrom(words []string) (rest []string) {
	for len(words) > 0 {
		n := v.match(words)
		if n == 0 {
			rest = append(rest, words[0])
		}
		words = words[max(1, n):]
	}
	return rest
}

// parse reads words as a series of phrases, always taking the longest that any of the vocabularies has.
// It reports whether one of them was a required phrase, and returns the words that belong to no phrase.
func parse(words []string, required vocabulary, allowed ...vocabulary) (found bool, unknown []string) {
	for len(words) > 0 {
		requiredLength := required.match(words)
		longest := requiredLength
		for _, v := range allowed {
			longest = max(longest, v.match(words))
		}
		if requiredLength > 0 && requiredLength == longest {
			found = true
		}
		if longest == 0 && words[0] != clauseBreak {
			unknown = append(unknown, words[0])
		}
		words = words[max(1, longest):]
	}
	return found, unknown
}

// clauseBreak follows each clause in what grammarWords returns. No phrase spans it, so "não, cancele" is not "não cancele".
const clauseBreak = ","

var clauseEnd = regexp.MustCompile(`[,.;:!…\n]|\s[-–—]+\s`)

// grammarWords returns the message's normalised words, for a grammar to read.
// If the message may say something that those words don't show, it returns none, which no grammar accepts.
func (m Message) grammarWords(request *pb.Request) (words []string) {
	if m.Forwarded || len(m.Text) > maxGrammarBytes || hasMeaningfulSign(m.Text) {
		return nil
	}
	if slices.ContainsFunc(m.Signature, isAfterthought) || m.subjectCastsDoubt(request) {
		return nil
	}
	for _, clause := range clauseEnd.Split(m.Text, -1) {
		if clauseWords := normalise(clause); len(clauseWords) > 0 {
			words = append(words, clauseWords...)
			words = append(words, clauseBreak)
		}
	}
	return words
}

// neutralSigns are the signs that don't change what words say. A question mark or a frown would.
const neutralSigns = ".,;:!¡-–—…'’´`\"“”#*$€£%/@&+()👍👌✅✔🙏😊🙂😀😃😄😁☺❤\uFE0F🏻🏼🏽🏾🏿"

// frowns are made of neutral signs and digits, and are not neutral.
var frowns = []string{":(", ":-(", ":/", ":-/", "-1"}

// hasMeaningfulSign reports whether text has a sign that could change what its words say, as in "yes?" or "ok :(".
func hasMeaningfulSign(text string) bool {
	isMeaningful := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.White_Space) && !strings.ContainsRune(neutralSigns, r)
	}
	isFrown := func(field string) bool { return slices.Contains(frowns, field) }
	return strings.ContainsFunc(text, isMeaningful) || slices.ContainsFunc(strings.Fields(text), isFrown)
}
