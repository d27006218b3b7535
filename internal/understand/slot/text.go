package slot

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode"
)

// textScanner, unlike idScanner, also matches among numbers and dates, which a passage may hold.
func textScanner(pattern, group string) (scanner, error) {
	if pattern == "" {
		return nil, errors.New(`a text slot needs a pattern, such as pattern: '(?i)gift message: (.+)'`)
	}
	compiled, err := compilePattern(pattern)
	if err != nil {
		return nil, err
	}
	index := compiled.SubexpIndex(group)
	if group != "" && index < 0 {
		return nil, fmt.Errorf("the pattern has no group %q: mark it with (?P<%s>…)", group, group)
	}
	return textPattern{pattern: compiled, group: index}.scan, nil
}

type textPattern struct {
	pattern *regexp.Regexp
	group   int // the index of the group that the slot names, or -1 if it names none
}

func (p textPattern) scan(text string, _ Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, match := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
			if value, ok := p.valueIn(text, match); ok && !yield(value) {
				return
			}
		}
	}
}

// valueIn returns the value of one match. Only a named group's value may be empty.
func (p textPattern) valueIn(text string, match []int) (value string, ok bool) {
	if p.group < 0 {
		found := valueOf(match)
		value = oneLine(text[found.start:found.end])
		return value, value != ""
	}
	start, end := match[2*p.group], match[2*p.group+1]
	if start < 0 { // the match leaves the group out
		return "", true
	}
	return oneLine(text[start:end]), true
}

// oneLine replaces line ends and control characters with spaces, so that a value can't add lines
// to a shipping label or to what a supervisor reads.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
