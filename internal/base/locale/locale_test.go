package locale_test

import (
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/money"
)

func parse(t *testing.T, tag string) locale.Locale {
	t.Helper()
	l, err := locale.Parse(tag)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestMoney(t *testing.T) {
	for _, c := range []struct{ tag, amount, want string }{
		{"en-US", "USD 1234.5", "$1,234.50"},
		{"en-US", "USD -0.05", "-$0.05"},
		{"en-US", "USD 999999999999999.99", "$999,999,999,999,999.99"},
		{"en-US", "JPY 1500", "¥1,500"},
		{"en-US", "KWD 1.5", "KWD 1.500"},
		{"en-US", "SLE 1234.5", "SLE 1,234.50"},
		{"en-US", "ISK 5000", "ISK 5,000"},
		{"en-GB", "USD 5", "US$5.00"},
		{"pt-BR", "BRL 1234.56", "R$ 1.234,56"},
		{"pt-BR", "USD 49.9", "US$ 49,90"},
		{"es-ES", "EUR 12345.6", "12.345,60 €"},
		{"bn", "EUR 12.5", "12.50 €"},
	} {
		a, err := money.Parse(c.amount)
		if got := parse(t, c.tag).Money(a); err != nil || got != c.want {
			t.Errorf("%s in %s: got %q, %v, want %q", c.amount, c.tag, got, err, c.want)
		}
	}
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
