package locale_test

import (
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/locale"
)

func parse(t *testing.T, tag string) locale.Locale {
	t.Helper()
	l, err := locale.Parse(tag)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestDatesAndLists(t *testing.T) {
	for _, c := range []struct{ tag, date, list string }{
		{"en-US", "March 4, 2026", "a, b and c"},
		{"en-GB", "4 March 2026", "a, b and c"},
		{"pt-BR", "4 de março de 2026", "a, b e c"},
		{"es", "4 de marzo de 2026", "a, b y c"},
		{"de", "2026-03-04", "a, b, c"},
	} {
		l := parse(t, c.tag)
		date, list := l.Date(time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)), l.List([]string{"a", "b", "c"})
		if date != c.date || list != c.list || l.List(nil) != "" || l.List([]string{"a"}) != "a" {
			t.Errorf("%s: got %q and %q, want %q and %q", c.tag, date, list, c.date, c.list)
		}
	}
}

func TestCheckLanguage(t *testing.T) {
	for key, valid := range map[string]bool{"en": true, "pt": true, "pt-BR": false, "EN": false, "english": false, "und": false, "": false} {
		if err := locale.CheckLanguage(key); (err == nil) != valid {
			t.Errorf("%q: got %v", key, err)
		}
	}
}
