package phrase

import "strings"

// An Index holds phrases by their first word, so that a long list costs one pass over a text.
type Index map[string]List

// NewIndex indexes phrases. Each must have at least one word.
func NewIndex(phrases List) Index {
	ix := Index{}
	for _, p := range phrases {
		first, _, _ := strings.Cut(string(p[1:]), " ")
		ix[first] = append(ix[first], p)
	}
	return ix
}

// In reports whether a text holds any of the phrases.
func (ix Index) In(text Folded) bool {
	if len(ix) == 0 {
		return false
	}
	rest := string(text) // always starts with the space before a word
	for len(rest) > 1 {
		word, _, _ := strings.Cut(rest[1:], " ")
		for _, p := range ix[word] {
			if strings.HasPrefix(rest, string(p)) {
				return true
			}
		}
		rest = rest[1+len(word):]
	}
	return false
}
