package backtest

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

//go:embed page.html page.css
var pageFiles embed.FS

// A segment is one status's part of a bar chart. X and Width are percentages of the bar's width.
type segment struct {
	Status   string
	N        int
	X, Width string
}

func percent(n, whole int) string {
	return fmt.Sprintf("%.3f%%", 100*float64(n)/float64(max(whole, 1)))
}

func segments(byStatus Counts, whole int) (bar []segment) {
	before := 0
	for _, status := range statuses {
		if n := byStatus[status]; n > 0 {
			bar = append(bar, segment{Status: status, N: n, X: percent(before, whole), Width: percent(n, whole)})
			before += n
		}
	}
	return bar
}

// withoutControls replaces control characters, with which a customer's text could reorder or hide what is read beside it.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if (unicode.IsControl(r) && r != '\n') || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// pageFuncs are the functions that page.html calls.
var pageFuncs = template.FuncMap{
	"percent":         percent,
	"segments":        segments,
	"quantity":        quantity,
	"difference":      difference,
	"withoutControls": withoutControls,
	"join":            strings.Join,
	"words":           func(code string) string { return strings.ReplaceAll(cmp.Or(code, noIntent), "_", " ") },
	"sentence":        func(reason string) string { return outcome.Reason(reason).Sentence() },
	"first":           func(entries []Entry) []Entry { return entries[:min(len(entries), limit.BacktestListed)] },
	"add":             func(a, b int) int { return a + b },
	"subtract":        func(a, b int) int { return a - b },
}

// HTML writes the report as one page that has no scripts and loads nothing.
func (r *Report) HTML(w io.Writer) error {
	page, err := template.New("page.html").Funcs(pageFuncs).ParseFS(pageFiles, "page.*")
	if err != nil {
		return fmt.Errorf("reading the report's template: %w", err)
	}
	if err := page.Execute(w, r); err != nil {
		return fmt.Errorf("writing the report's page: %w", err)
	}
	return nil
}
