package inert_test

import (
	"testing"

	"github.com/interlock/interlock/internal/inert"
)

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"ana@example.com":    "ana@example.com",
		"T-1, 2+2":           "T-1, 2+2",
		"=1+1":               "'=1+1",
		" \t\r\n@SUM(A1)":    "'@SUM(A1)",
		"+55 11 5555":        "'+55 11 5555",
		"＝1":                 "'＝1",
		"\u200b-1":           "\u200b'-1",
		`a; "=1;=2`:          `a; "'=1;'=2`,
		"one\n=two":          "one =two",
		"\x1b[2J\u202e05.94": "\uFFFD[2J\uFFFD05.94",
	} {
		if got := inert.Cell(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
