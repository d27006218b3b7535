package slot

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// maxDigits keeps an amount's minor units within an int64.
const maxDigits = 15

func moneyScanner(code string) (scanner, error) {
	if code != "" {
		unit, err := currency.ParseISO(code)
		if err != nil {
			return nil, fmt.Errorf("unknown currency %q: use an ISO 4217 code, such as USD or BRL", code)
		}
		code = unit.String()
	}
	return func(text string, c Context) iter.Seq[string] {
		return func(yield func(string) bool) {
			for _, a := range pricedAmounts(text, code) {
				for _, value := range a.readings(conventionsOf(c.Locale)) {
					if !yield(value) {
						return
					}
				}
			}
		}
	}, nil
}

// pricedAmounts returns the amounts in text, each with an ISO code. Unmarked
// numbers count, in the fallback currency, only if no amount has a mark, and
// only if they have cents or are the whole answer to a question.
func pricedAmounts(text, fallback string) []amount {
	var marked, unmarked []amount
	answer := strings.Trim(text, " \t\r\n.!")
	for _, a := range writtenAmounts(text) {
		switch {
		case a.isMultiplied(text):
		case a.currency == dollarSign:
			a.currency = cmp.Or(fallback, "USD")
			marked = append(marked, a)
		case a.currency == pesos && isPeso(fallback):
			a.currency = fallback
			marked = append(marked, a)
		case a.currency == pesos: // of an unknown country
		case a.currency != "":
			marked = append(marked, a)
		case fallback != "" && (a.digits == answer || a.hasCents() && a.standsAlone(text)):
			a.currency = fallback
			unmarked = append(unmarked, a)
		}
	}
	if marked != nil {
		return marked
	}
	return unmarked
}

// readings returns what a may mean, in canonical text. Only a lone separator
// before three digits, as in 1.234, can be read in two ways.
func (a amount) readings(locale conventions) []string {
	last := strings.LastIndexAny(a.digits, ".,")
	if last < 0 {
		return a.canonical(a.digits, "")
	}
	mark, head, tail := a.digits[last], a.digits[:last], a.digits[last+1:]
	switch {
	case strings.IndexByte(head, mark) >= 0:
		return a.canonical(a.digits, "")
	case len(tail) != 3, len(head) > 3, head[0] == '0':
		return a.canonical(head, tail)
	case scale(a.currency) < 3 && (mark == locale.thousands || mark == homeThousands(a.currency)):
		return a.canonical(a.digits, "")
	}
	return append(a.canonical(a.digits, ""), a.canonical(head, tail)...)
}

// canonical writes an amount with at least its currency's decimals. It returns
// nothing if the digits are no number, as in 1.2.3.
func (a amount) canonical(whole, fraction string) []string {
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	for i, g := range groups[1:] {
		lakh := len(g) == 2 && i < len(groups)-2 // India writes 1,00,000
		if len(g) != 3 && !lakh {
			return nil
		}
	}
	whole = cmp.Or(strings.TrimLeft(strings.Join(groups, ""), "0"), "0")
	if len(whole) > maxDigits || len(fraction) > 3 {
		return nil
	}
	fraction = strings.TrimRight(fraction, "0")
	fraction += strings.Repeat("0", max(0, scale(a.currency)-len(fraction)))
	return []string{strings.TrimSuffix(a.currency+" "+whole+"."+fraction, ".")}
}

func isPeso(code string) bool {
	return slices.Contains([]string{"ARS", "CLP", "COP", "DOP", "MXN", "PHP", "UYU"}, code)
}

// scale is the number of decimals of a valid currency code.
func scale(code string) int {
	n, _ := currency.Standard.Rounding(currency.MustParseISO(code))
	return n
}

// homeThousands is the mark that groups digits where a currency is at home.
func homeThousands(code string) byte {
	switch code {
	case "BRL", "ARS", "CLP", "COP":
		return '.'
	case "USD", "GBP", "AUD", "MXN", "INR", "JPY":
		return ','
	}
	return 0
}
