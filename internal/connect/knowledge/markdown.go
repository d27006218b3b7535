package knowledge

import (
	"regexp"
	"strings"
)

var (
	// hidden matches front matter and comments. Authors don't expect customers to see them.
	hidden  = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n[\w-]+:.*?\n(---|\.\.\.)[ \t]*(\n|\z)|<!--.*?(-->|\z)`)
	heading = regexp.MustCompile(`^ {0,3}#{1,6}[ \t]+(.*?)([ \t]+#+)?\s*$`)
	// underline makes a heading of the line above it.
	underline = regexp.MustCompile(`^ {0,3}(={2,}|-{2,})\s*$`)
	fence     = regexp.MustCompile("^ {0,3}(```+|~~~+)")
)

// split divides a document at its headings. The text before the first heading gets the given title.
func split(text, title string) []Section {
	s := splitter{title: title}
	for line := range strings.Lines(hidden.ReplaceAllString(text, "")) {
		s.addLine(line)
	}
	s.endSection()
	return s.sections
}

// A splitter collects the sections of a document, line by line.
type splitter struct {
	sections []Section
	// title and body belong to the section that is being read.
	title string
	body  []string
	// openFence is the marker that opened the current code block, in which no line is a heading. It is empty outside one.
	openFence string
	// lineAbove is the previous line, if an underline would make a heading of it.
	lineAbove string
}

func (s *splitter) addLine(line string) {
	marker := strings.TrimSpace(fence.FindString(line))
	headingMatch := heading.FindStringSubmatch(line)
	switch {
	case s.openFence != "":
		s.body = append(s.body, line)
		if strings.HasPrefix(marker, s.openFence) {
			s.openFence = ""
			s.lineAbove = ""
		}
	case marker != "":
		s.body = append(s.body, line)
		s.openFence = marker
	case headingMatch != nil:
		s.startSection(headingMatch[1])
	case s.lineAbove != "" && underline.MatchString(line):
		s.body = s.body[:len(s.body)-1] // the line above is the new section's title, not the old one's text
		s.startSection(s.lineAbove)
	default:
		s.body = append(s.body, line)
		s.lineAbove = strings.TrimSpace(line)
	}
}

func (s *splitter) startSection(title string) {
	s.endSection()
	s.title = strings.TrimSpace(title)
	s.body = nil
	s.lineAbove = ""
}

// endSection keeps the section that was being read, unless it has no text.
func (s *splitter) endSection() {
	if text := strings.TrimSpace(strings.Join(s.body, "")); text != "" {
		s.sections = append(s.sections, Section{Title: s.title, Text: text})
	}
}
