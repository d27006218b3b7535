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
	if code == "" {
		return money{}.scan, nil
	}
	unit, err := currency.ParseISO(code)
	if err != nil {
		return nil, fmt.Errorf("unknown currency %q: use an ISO 4217 code, such as USD or BRL", code)
	}
	return money{defaultCurrency: unit.String()}.scan, nil
}

// money holds the setting of a money slot.
type money struct {
	defaultCurrency string // an ISO code, or ""
}

func (m money) scan(text string, c Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, written := range m.amounts(text) {
			for _, value := range written.meanings(conventionsOf(c.Locale)) {
				if !yield(value) {
					return
				}
			}
		}
	}
}

// amounts returns the amounts of money in text, each with an ISO code. Unmarked
// numbers count, in the default currency, only if no amount has a mark, and
// only if they have cents or are the whole text, as an answer to a question is.
func (m money) amounts(text string) []amount {
	var marked, unmarked []amount
	wholeText := strings.Trim(text, " \t\r\n.!")
	for _, written := range writtenAmounts(text) {
		if written.isMultiplied(text) {
			continue
		}
		switch written.currency {
		case "":
			looksLikeMoney := written.digits == wholeText || (written.hasCents() && written.standsAlone(text))
			if m.defaultCurrency != "" && looksLikeMoney {
				written.currency = m.defaultCurrency
				unmarked = append(unmarked, written)
			}
		case dollarSign:
			written.currency = cmp.Or(m.defaultCurrency, "USD")
			marked = append(marked, written)
		case pesos:
			if isPeso(m.defaultCurrency) { // otherwise there is no telling which country's
				written.currency = m.defaultCurrency
				marked = append(marked, written)
			}
		default:
			marked = append(marked, written)
		}
	}
	if marked != nil {
		return marked
	}
	return unmarked
}

// meanings returns what a may mean, in canonical text. Only a lone separator
// before three digits, as in 1.234, can be read in two ways.
func (a amount) meanings(locale conventions) []string {
	last := strings.LastIndexAny(a.digits, ".,")
	if last < 0 {
		return a.canonical(a.digits, "")
	}
	mark, head, tail := a.digits[last], a.digits[:last], a.digits[last+1:]
	switch {
	case strings.IndexByte(head, mark) >= 0: // a mark that repeats is no decimal mark
		return a.canonical(a.digits, "")
	case len(tail) != 3, len(head) > 3, head[0] == '0': // the digits are not in groups of thousands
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
	for i, group := range groups[1:] {
		isIndianGroup := len(group) == 2 && i < len(groups)-2 // India writes 1,00,000
		if len(group) != 3 && !isIndianGroup {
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

// homeThousands is the mark that groups digits in a currency's own country, or 0 if that isn't known.
func homeThousands(code string) byte {
	switch code {
	case "BRL", "ARS", "CLP", "COP":
		return '.'
	case "USD", "GBP", "AUD", "MXN", "INR", "JPY":
		return ','
	}
	return 0
}
