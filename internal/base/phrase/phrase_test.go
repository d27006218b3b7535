package phrase_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock/interlock/internal/base/phrase"
)

func TestFold(t *testing.T) {
	for text, want := range map[string]phrase.Folded{
		"":                     "  ",
		"?!":                   "  ",
		"  Não, DON'T\n1003! ": " nao don t 1003 ",
		"law\u200byer\xffs":    " lawyer s ",
	} {
		if got := phrase.Fold(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnIndexFindsWhatItsListDoes(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "an", "man", "human", ","}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		phrases := phrase.Split(strings.Join(words.Draw(t, "phrases"), " "))
		text := phrase.Fold(strings.Join(words.Draw(t, "text"), " "))
		if got, want := phrase.NewIndex(phrases).In(text), text.Has(phrases); got != want {
			t.Errorf("%q in %q: got %t, want %t", phrases, text, got, want)
		}
	})
}
