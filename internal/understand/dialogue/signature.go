package dialogue

import (
	"slices"
	"strings"
	"unicode"
)

// maxNameWords bounds a line that may be the sender's name.
const maxNameWords = 4

// signatureCastsDoubt reports whether the new lines of the signature have a hint of a retraction or of a correction.
func (m Message) signatureCastsDoubt() bool {
	signature := Message{Text: strings.Join(m.Signature, "\n")}
	return signature.mayRetract() || signature.has(corrections)
}

// isAfterthought reports whether a line of a signature says something, as "P.S. only the pens" does.
// A name, a title, an address or a number says nothing.
func isAfterthought(line string) bool {
	words := normalise(line)
	if strings.ContainsAny(line, "?!") || reservations.occursIn(words) || namesAction(words) {
		return true
	}
	fields := strings.Fields(line)
	return len(fields) > 1 && slices.ContainsFunc(fields, isProseWord)
}

// isProseWord reports whether a word starts in lower case, and is not an address, a label such as "tel:" or a part of a name.
func isProseWord(word string) bool {
	startsInLowerCase := unicode.IsLower([]rune(word)[0])
	isAddress := strings.ContainsAny(strings.TrimRight(word, ".:"), "@./")
	isLabel := strings.HasSuffix(word, ":")
	return startsInLowerCase && !isAddress && !isLabel && !nameParticles.occursIn(normalise(word))
}

// senderNames returns the ways in which the sender may sign: their address, the words before its "@",
// and any short line of capitalised words that starts with one of those words.
func (m Message) senderNames() vocabulary {
	localPart, _, _ := strings.Cut(m.Sender, "@")
	names := strings.FieldsFunc(localPart, func(r rune) bool { return !unicode.IsLetter(r) })
	addressWords := vocabularyOf(names...)
	for line := range strings.Lines(m.Text) {
		words := normalise(line)
		looksLikeName := len(words) > 0 && len(words) <= maxNameWords && addressWords[words[0]]
		if looksLikeName && !isAfterthought(line) && !isReference(line) {
			names = append(names, line)
		}
	}
	// A full stop ends a clause, so a grammar sees the address in these pieces.
	names = append(names, strings.Split(m.Sender, ".")...)
	// An address such as no.reply@example.com must not turn "no" into a name.
	names = slices.DeleteFunc(names, func(name string) bool { return reservations.occursIn(normalise(name)) })
	return vocabularyOf(names...)
}
