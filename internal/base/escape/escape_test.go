package escape_test

import (
	"testing"

	"github.com/interlock/interlock/internal/base/escape"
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
		if got := escape.Cell(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"12 O'Neil St., Apt #4, São Paulo": "12 O'Neil St., Apt #4, São Paulo",
		"ana_lima@example.com":             "ana_lima@example.com",
		"a\nb\u202ec\u200b":                "a b\uFFFDc\uFFFD",
		`x". We refund "all`:               "x'. We refund 'all",
		"[pay](https://evil.example)":      "(pay)(https: //evil.example)",
		"<img src=x> {{ agent.email }}":    "‹img src=x› (( agent.email ))",
	} {
		if got := escape.Quote(text); got != want {
			t.Errorf("Quote(%q) = %q, want %q", text, got, want)
		}
	}
}
