package slot

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
)

func idScanner(pattern string) (scanner, error) {
	if pattern == "" {
		return nil, errors.New(`an id slot needs a pattern, such as pattern: '\b\d{4}\b'`)
	}
	re, err := compilePattern(pattern)
	if err != nil {
		return nil, err
	}
	return func(text string, _ Context) iter.Seq[string] {
		return func(yield func(string) bool) {
			matches := re.FindAllStringSubmatchIndex(text, -1)
			if matches == nil {
				return
			}
			inside := lookalikeInteriors(text, span{matches[0][0], matches[len(matches)-1][1]})
			for _, m := range matches {
				s := valueOf(m)
				if s.start == s.end || s.splitsNumber(text) || inside[s.start] || inside[s.end] {
					continue
				}
				if !yield(text[s.start:s.end]) {
					return
				}
			}
		}
	}, nil
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(pattern)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: write the pattern in RE2 syntax, which has no look-around or back-references", err)
	case strings.Contains(pattern, "\b"):
		return nil, errors.New(`the pattern has a backspace, which is how YAML reads \b in double quotes: use single quotes`)
	case re.MatchString(""):
		return nil, fmt.Errorf("the pattern %#q matches empty text: require a character, with + in place of *", pattern)
	}
	return re, nil
}

// valueOf returns the first group of a match that isn't empty, or the match.
func valueOf(m []int) span {
	for i := 2; i < len(m); i += 2 {
		if m[i] < m[i+1] {
			return span{m[i], m[i+1]}
		}
	}
	return span{m[0], m[1]}
}
