package locale_test

import (
	"strings"
	"testing"

	"github.com/bojanz/currency"

	"github.com/interlock/interlock/internal/base/money"
)

// Changing a byte here voids the approvals and confirmations that wait across an upgrade: see Locale.Money.
func TestMoney(t *testing.T) {
	for _, c := range []struct{ tag, amount, want string }{
		{"en-US", "USD 1234.5", "$1,234.50"},
		{"en-US", "USD 0", "$0.00"},
		{"en-US", "USD -0.05", "-$0.05"},
		{"en-US", "USD 999999999999999.99", "$999,999,999,999,999.99"},
		{"en-US", "JPY 1500", "¥1,500"},
		{"en-US", "KWD 1.5", "KWD 1.500"},
		{"en-US", "KWD -1234.567", "-KWD 1,234.567"},
		{"en-US", "CLF 1.2345", "CLF 1.2345"},
		{"en-US", "SLE 1234.5", "SLE 1,234.50"},
		{"en-US", "ISK 5000", "ISK 5,000"},
		{"en-US", "CAD 5", "CA$5.00"},
		{"en-US", "XAF 1500", "FCFA1,500"},
		{"en-US", "DEM 5", "DEM 5.00"},
		{"en-GB", "GBP -1234.5", "-£1,234.50"},
		{"en-GB", "USD 5", "US$5.00"},
		{"pt-BR", "BRL 1234.56", "R$ 1.234,56"},
		{"pt-BR", "BRL -0.05", "-R$ 0,05"},
		{"pt-BR", "USD 49.9", "US$ 49,90"},
		{"pt", "BRL 5", "R$ 5,00"},
		{"pt-PT", "EUR 1234.5", "1\u00a0234,50 €"},
		{"es", "USD 1234.5", "1.234,50 US$"},
		{"es-ES", "EUR 1234.5", "1.234,50 €"},
		{"es-ES", "EUR 12345.6", "12.345,60 €"},
		{"es-ES", "EUR -5", "-5,00 €"},
		{"es-MX", "MXN 1234.5", "$1,234.50"},
		{"es-MX", "MXN -5", "-$5.00"},
		{"es-MX", "USD 1234.5", "USD 1,234.50"},
		{"es-MX-u-ca-gregory", "MXN 5", "$5.00"},
		{"es-AR", "ARS 1234.5", "$ 1.234,50"},
		{"ja", "JPY 1500", "￥1,500"},
		{"ja", "JPY -1500", "-￥1,500"},
		{"ja", "CNY 5", "元5.00"},
		{"ja", "KWD 1.5", "KWD 1.500"},
		{"de", "EUR -1234.5", "-1.234,50 €"},
		{"de", "JPY 1500", "1.500 ¥"},
		{"de", "KWD 1234.567", "1.234,567 KWD"},
		{"fr", "EUR 1234.5", "1\u00a0234,50 €"},
		{"fr", "USD -5", "-5,00 $US"},
		{"nl", "EUR -5", "€ -5,00"},
		{"sv", "SEK -5", "-5,00 kr"},
		{"lb", "EUR -1234.5", "-1.234,50 €"},
		{"ar-EG", "EUR -12.5", "-12.50 €"},
		{"bn", "EUR 12.5", "12.50€"},
	} {
		amount, err := money.Parse(c.amount)
		if got := parse(t, c.tag).Money(amount); err != nil || got != c.want {
			t.Errorf("%s in %s: got %q, %v, want %q", c.amount, c.tag, got, err, c.want)
		}
	}
}

func TestNoTwoCurrenciesShareASymbol(t *testing.T) {
	for tag := range strings.FieldsSeq("en-US en-GB en-CA en-AU pt-BR es-ES es-MX es-AR es-CO ja de fr") {
		codeOf := map[string]string{}
		for _, code := range currency.GetCurrencyCodes() {
			zero, err := money.FromMinor(0, code)
			if err != nil {
				t.Fatal(err)
			}
			symbol := strings.Trim(parse(t, tag).Money(zero), "0., ")
			if other, taken := codeOf[symbol]; taken {
				t.Errorf("%s writes both %s and %s as %q", tag, other, code, symbol)
			}
			codeOf[symbol] = code
		}
	}
}
