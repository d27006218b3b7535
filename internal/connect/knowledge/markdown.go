package knowledge

import (
	"cmp"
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

// split divides a document at its headings. What precedes the first has the given title.
func split(text, title string) []Section {
	var sections []Section
	var body []string
	start := func(next string) {
		if text := strings.TrimSpace(strings.Join(body, "")); text != "" {
			sections = append(sections, Section{Title: title, Text: text})
		}
		title, body = strings.TrimSpace(next), nil
	}
	openFence, above := "", ""
	for line := range strings.Lines(hidden.ReplaceAllString(text, "")) {
		marker, m := strings.TrimSpace(fence.FindString(line)), heading.FindStringSubmatch(line)
		switch {
		case openFence != "" && strings.HasPrefix(marker, openFence):
			body, openFence, above = append(body, line), "", ""
		case openFence != "" || marker != "":
			body, openFence = append(body, line), cmp.Or(openFence, marker)
		case m != nil:
			start(m[1])
			above = ""
		case above != "" && underline.MatchString(line):
			body = body[:len(body)-1]
			start(above)
			above = ""
		default:
			body, above = append(body, line), strings.TrimSpace(line)
		}
	}
	start("")
	return sections
}
