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
	compiled, err := compilePattern(pattern)
	if err != nil {
		return nil, err
	}
	return idPattern{compiled}.scan, nil
}

type idPattern struct{ *regexp.Regexp }

// scan yields the pattern's matches, except those that are only a part of a number, a date, a price or another lookalike.
func (p idPattern) scan(text string, _ Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		matches := p.FindAllStringSubmatchIndex(text, -1)
		if matches == nil {
			return
		}
		allMatches := span{matches[0][0], matches[len(matches)-1][1]}
		insideLookalike := lookalikeInteriors(text, allMatches)
		for _, match := range matches {
			id := valueOf(match)
			if id.start == id.end || id.splitsNumber(text) || insideLookalike[id.start] || insideLookalike[id.end] {
				continue
			}
			if !yield(text[id.start:id.end]) {
				return
			}
		}
	}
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
func valueOf(match []int) span {
	for i := 2; i < len(match); i += 2 {
		if match[i] < match[i+1] {
			return span{match[i], match[i+1]}
		}
	}
	return span{match[0], match[1]}
}
