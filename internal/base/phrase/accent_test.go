package phrase_test

import (
	"testing"

	"github.com/interlock/interlock/internal/base/phrase"
)

func TestStripAccents(t *testing.T) {
	for _, c := range []struct{ text, withoutAccents, withoutStyles string }{
		{"", "", ""},
		{"Don't", "Don't", "Don't"},
		{"Ação, mañana", "Acao, manana", "Acao, manana"},
		{"cafe\u0301", "cafe", "cafe"},
		{"Straße, øl", "Straße, øl", "Straße, øl"},
		{"ﬁm, Ａ, nº 2, m²", "ﬁm, Ａ, nº 2, m²", "fim, A, no 2, m2"},
		{"don´t", "don´t", "don t"},
		{"é\u200b\xff", "e\u200b\ufffd", "e\u200b\ufffd"},
	} {
		if got := phrase.StripAccents(c.text); got != c.withoutAccents {
			t.Errorf("StripAccents(%q) = %q, want %q", c.text, got, c.withoutAccents)
		}
		if got := phrase.StripAccentsAndStyles(c.text); got != c.withoutStyles {
			t.Errorf("StripAccentsAndStyles(%q) = %q, want %q", c.text, got, c.withoutStyles)
		}
	}
}
