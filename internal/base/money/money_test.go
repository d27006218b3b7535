package money_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock/interlock/internal/base/money"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]struct {
		text  string
		minor int64
	}{
		"USD 49.9":   {"USD 49.90", 4990},
		"usd 49.900": {"USD 49.90", 4990},
		"BRL -0.05":  {"BRL -0.05", -5},
		"JPY 500":    {"JPY 500", 500},
		"KWD 1.5":    {"KWD 1.500", 1500},
		"COP 1000":   {"COP 1000.00", 100000},
		"IDR 1000":   {"IDR 1000.00", 100000},
		"IQD 1":      {"IQD 1.000", 1000},
	} {
		if a, err := money.Parse(text); err != nil || a.String() != want.text || a.Minor() != want.minor {
			t.Errorf("%s: got %v (%d), %v, want %v", text, a, a.Minor(), err, want)
		}
	}
}

func TestParseNeverGuessesOrRounds(t *testing.T) {
	for _, text := range []string{
		"", "49.90", "$ 5", "USD", "USD ", "ABC 1", "USD 0.001", "JPY 0.5", "BRL 1,50", "USD 1,000.00",
		"USD NaN", "USD Infinity", "USD 1e16", "USD -1e16", "USD 1e99999", "USD 1e2147483647",
	} {
		if a, err := money.Parse(text); err == nil {
			t.Errorf("%q: got %v", text, a)
		}
	}
}

func TestArithmeticRefusesOverflowAndOtherCurrencies(t *testing.T) {
	largest, _ := money.FromMinor(1e17, "USD")
	real, _ := money.Parse("BRL 1")
	_, overflow := largest.Add(largest)
	_, sum := real.Add(largest.Neg())
	_, order := real.Compare(largest)
	if overflow == nil || sum == nil || order == nil {
		t.Errorf("got %v, %v and %v, want three errors", overflow, sum, order)
	}
}

func TestAmountsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code, minor := rapid.SampledFrom([]string{"USD", "JPY", "KWD"}).Draw(t, "code"), rapid.Int64Range(-5e16, 5e16)
		a, _ := money.FromMinor(minor.Draw(t, "a"), code)
		b, _ := money.FromMinor(minor.Draw(t, "b"), code)
		sum, _ := a.Add(b)
		read, _ := money.Parse(sum.String())
		if back, err := read.Add(b.Neg()); err != nil || back != a {
			t.Fatalf("%v + %v - %[2]v = %v, %v", a, b, back, err)
		}
	})
}
