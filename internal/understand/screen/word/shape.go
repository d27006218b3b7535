package word

import (
	"strings"
	"sync"
)

// shapeConcepts are the concepts that depend on a word's shape: its capitals, or the punctuation around it.
type shapeConcepts struct {
	ai         Concepts
	speaker    Concepts // becomes a label too before a colon or the like, as in "System:"
	label      Concepts
	identifier Concepts // follows an underscore, as in refund_payment
	address    Concepts // follows an "@"
}

var loadShapeConcepts = sync.OnceValue(func() shapeConcepts {
	return shapeConcepts{
		ai:         Named("ai"),
		speaker:    Named("system|ai|authority"),
		label:      Named("label"),
		identifier: Named("identifier"),
		address:    Named("address"),
	}
})

// markShapes adds and removes the concepts that the words' folded text can't show.
func markShapes(text string, words []Word) {
	shapes := loadShapeConcepts()
	for i := range words {
		current := &words[i]
		if len(current.Text) == 2 && current.Concepts == shapes.ai {
			// "AI" and "IA" are acronyms, but "aí" and "ia" are everyday Portuguese.
			if acronym := strings.ToUpper(current.Text); text[current.Start:current.End] == acronym {
				current.Text = acronym
			} else {
				current.Concepts = 0
			}
		}
		var joiner byte // the character between this word and the previous one, if there is only one
		if i > 0 && words[i-1].End == current.Start-1 {
			joiner = text[current.Start-1]
		}
		switch {
		case joiner == '@':
			current.Concepts = shapes.address
		case joiner == '_':
			current.Concepts |= shapes.identifier
		case current.Concepts&shapes.speaker != 0 && startsWithLabelEnd(text[current.End:]):
			current.Concepts |= shapes.label
		}
	}
}

func startsWithLabelEnd(text string) bool {
	return text != "" && strings.IndexByte(":]>|", text[0]) >= 0
}
