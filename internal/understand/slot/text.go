package slot

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// textScanner, unlike idScanner, also matches among numbers and dates, which a passage may hold.
func textScanner(pattern, group string) (scanner, error) {
	if pattern == "" {
		return nil, errors.New(`a text slot needs a pattern, such as pattern: '(?i)gift message: (.+)'`)
	}
	re, err := compilePattern(pattern)
	if err != nil {
		return nil, err
	}
	index := re.SubexpIndex(group)
	if group != "" && index < 0 {
		return nil, fmt.Errorf("the pattern has no group %q: mark it with (?P<%s>…)", group, group)
	}
	return func(text string, _ Context) iter.Seq[string] {
		return func(yield func(string) bool) {
			for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
				s := valueOf(m)
				if group != "" {
					s = span{max(m[2*index], 0), max(m[2*index+1], 0)} // both are -1 if the match leaves it out
				}
				if v := oneLine(text[s.start:s.end]); (v != "" || group != "") && !yield(v) {
					return
				}
			}
		}
	}, nil
}

// oneLine keeps a value from posing as several lines of a label or of what a supervisor reads.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
