package slot

import (
	"iter"
	"slices"
	"strings"
)

// The tests here are the prechecks of lookalike.go: quick ways to see that a pattern can't match a text.

// anyOf returns a test for the strings in a list such as "ext|ramal".
func anyOf(list string) func(text string) bool {
	wanted := strings.Split(list, "|")
	return func(text string) bool {
		return slices.ContainsFunc(wanted, func(s string) bool { return strings.Contains(text, s) })
	}
}

// betweenDigits returns a test for one of the marks with a digit on each side.
func betweenDigits(marks string) func(text string) bool {
	return func(text string) bool {
		for number := range digitRuns(text) {
			if number.joinsMoreDigits(text, marks) {
				return true
			}
		}
		return false
	}
}

// mayHaveLink wants an "=" with a "?", since most question marks only end a question.
func mayHaveLink(text string) bool {
	hasQuery := strings.Contains(text, "?") && strings.Contains(text, "=")
	return hasQuery || strings.Contains(text, "/") || strings.Contains(text, "www.")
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
