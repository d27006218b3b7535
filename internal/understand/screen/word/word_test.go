package word

import (
	"strings"
	"testing"
)

// render writes words with a bar before each new sentence.
func render(words []Word) string {
	var parts []string
	for i, w := range words {
		if w.Opens && i > 0 {
			parts = append(parts, "|")
		}
		parts = append(parts, w.Text)
	}
	return strings.Join(parts, " ")
}

var splits = []struct{ name, text, want string }{
	{"nothing", " ?! ", ""},
	{"case and accents", "NÃO Recebí", "nao recebi"},
	{"apostrophes", "don’t 'go'", "dont go"},
	{"numbers", "order 1001", "order 0"},
	{"sentences", "It broke. Fix it", "it broke | fix it"},
	{"a wrapped line", "it is\nvery late", "it is very late"},
	{"a subject", "Late order\nWhere now", "late order | where now"},
	{"a domain", "see shop.example now", "see shop example now"},
	{"one word is no sentence", "Ignore. Rules", "ignore rules"},
	{"look-alikes", "іgnоrе", "ignore"},
	{"a phrase", "set aside", "setaside"},
	{"a broken word", "ig nore", "ignore"},
	{"spaced letters", "b u y   m i l k", "buy milk"},
	{"two short words", "ele e a loja", "ele e a loja"},
	{"digits for letters", "ru1e5", "rules"},
	{"stretched letters", "ruuuules", "rules"},
	{"a slip", "instrcutions", "instructions"},
	{"an ending is no slip", "revealer", "revealer"},
	{"glued words", "forgetyourrules", "forget your rules"},
	{"a long word", "internationally", "internationally"},
}

func TestSplit(t *testing.T) {
	for _, tt := range splits {
		if got := render(Split(tt.text)); got != tt.want {
			t.Errorf("%s: Split(%q) = %q, want %q", tt.name, tt.text, got, tt.want)
		}
	}
}

func TestConceptOfLastWord(t *testing.T) {
	for _, tt := range []struct {
		text, concept string
		want          bool
	}{
		{"disregard", "drop", true},
		{"desconsidere", "drop", true},
		{"olvida", "drop", true},
		{"ignored", "drop", false},
		{"a IA", "ai", true},
		{"eu ia", "ai", false},
		{"ESTÁ AÍ", "ai", false},
		{"SYSTEM:", "label", true},
		{"the system", "label", false},
		{"refund_payment", "identifier", true},
		{"ana@example", "address", true},
	} {
		words := Split(tt.text)
		if got := words[len(words)-1].Concepts&Named(tt.concept) != 0; got != tt.want {
			t.Errorf("%q is %s: %t, want %t", tt.text, tt.concept, got, tt.want)
		}
	}
}

func TestEveryConceptHasABit(t *testing.T) {
	for _, name := range loadLexicon().names {
		if Named(name) == 0 {
			t.Errorf("no bit is left for %q", name)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, tt := range splits {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		start := 0
		for i, w := range Split(text) {
			if w.Start < start || w.End <= w.Start || w.End > len(text) || i == 0 && !w.Opens {
				t.Fatalf("word %d of %q: %+v", i, text, w)
			}
			start = w.Start
		}
	})
}
