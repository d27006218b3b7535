package slot

import (
	"iter"
	"slices"
	"strings"
)

// anyOf returns a test for the strings in a list such as "ext|ramal".
func anyOf(list string) func(text string) bool {
	cues := strings.Split(list, "|")
	return func(text string) bool {
		return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) })
	}
}

// betweenDigits returns a test for one of the marks with a digit on each side.
func betweenDigits(marks string) func(text string) bool {
	return func(text string) bool {
		for number := range digitRuns(text) {
			if number.chained(text, marks) {
				return true
			}
		}
		return false
	}
}

// hasLink tells the question mark of a query from that of a question.
func hasLink(text string) bool {
	return strings.Contains(text, "/") || strings.Contains(text, "www.") || strings.Contains(text, "?") && strings.Contains(text, "=")
}

func hasYear(text string) bool {
	for number := range digitRuns(text) {
		if digits := text[number.start:number.end]; len(digits) == 4 && (digits[:2] == "19" || digits[:2] == "20") {
			return true
		}
	}
	return false
}

func hasDay(text string) bool {
	for number := range digitRuns(text) {
		if number.end-number.start <= 2 {
			return true
		}
	}
	return false
}

// digitRuns yields each whole run of digits.
func digitRuns(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for digitAt(text, i) {
				i++
			}
			if i > start && !yield(span{start, i}) {
				return
			}
		}
	}
}
