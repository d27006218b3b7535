package locale

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	textcurrency "golang.org/x/text/currency"
	"golang.org/x/text/message"

	"github.com/interlock/interlock/internal/base/money"
)

// The places in a layout. In "-¤ #", a minus sign comes first, then the symbol, a space and the number.
const (
	symbolPlace = '¤'
	numberPlace = '#'
)

// laidOutLikeGerman lists the languages that put the symbol last, and that the library lacks and would lay out like English.
var laidOutLikeGerman = strings.Fields(`asa ast bas br ce dua dyo eo ewo ff fo gsw kea ksf ksh lb ln nmg prg sah se smn tg tt tzm xog yav`)

// Money writes an amount exactly, with its symbol: $1,234.56, R$ 1.234,56 or 1.234,56 €.
//
// Its bytes must stay the same from release to release. A reply is written again and compared after a supervisor approves
// its plan, and so is a confirmation after the customer's yes. Any difference voids that approval or that yes.
//
// So only the layout comes from bojanz/currency, and the symbol and the number come from x/text. The former would write both
// USD and MXN as "$" in es-MX, leave 1234 ungrouped in Spanish, and use other digits than 0-9 in some languages.
func (l Locale) Money(amount money.Amount) string {
	latinDigits, _ := l.tag.SetTypeForKey("nu", "latn") // the key and its type are valid
	printer := message.NewPrinter(latinDigits)
	code := amount.Currency().String()
	symbol := currencySymbol(printer, code)
	decimal, negative := strings.CutPrefix(amount.Decimal(), "-")

	// A layout keeps a code apart from the number, as in "KWD 1.500", so it gets the code itself.
	layoutSymbol := string(symbolPlace)
	if symbol == code {
		layoutSymbol = code
	}
	places := strings.NewReplacer(string(symbolPlace), symbol, string(numberPlace), groupedNumber(printer, decimal))
	return places.Replace(l.moneyLayout(layoutSymbol, negative))
}

// moneyLayout returns where the locale puts the sign, the symbol and the number. It has the library write an amount of one,
// whose only digit marks the number's place.
func (l Locale) moneyLayout(symbol string, negative bool) string {
	const anyCurrency = "JPY" // it has no decimals, and its symbol is replaced
	sample := "1"
	if negative {
		sample = "-1"
	}
	one, _ := currency.NewAmount(sample, anyCurrency) // both are valid
	layoutOf := currency.Locale{Language: l.Language(), Territory: l.region()}
	if slices.Contains(laidOutLikeGerman, l.Language()) {
		layoutOf = currency.Locale{Language: "de"}
	}
	formatter := currency.NewFormatter(layoutOf)
	formatter.SymbolMap[anyCurrency] = symbol
	return strings.Map(plainLayoutRune, formatter.Format(one))
}

// plainLayoutRune marks the number's place, and keeps a layout to the ordinary space and minus sign.
func plainLayoutRune(r rune) rune {
	switch {
	case unicode.IsDigit(r):
		return numberPlace
	case unicode.IsSpace(r):
		return ' '
	case r == '−':
		return '-'
	case unicode.Is(unicode.Bidi_Control, r):
		return -1 // package escape would show a direction mark as a replacement character
	default:
		return r
	}
}

// currencySymbol returns a symbol that no other currency has in the printer's locale, or else the code.
func currencySymbol(printer *message.Printer, code string) string {
	unit, err := textcurrency.ParseISO(code)
	if err != nil { // x/text lacks the newest currencies
		return code
	}
	return printer.Sprint(textcurrency.Symbol(unit))
}

// groupedNumber writes a decimal such as "1234.50" with the locale's separators. The fraction stays text, so nothing is rounded.
func groupedNumber(printer *message.Printer, decimal string) string {
	whole, fraction, hasFraction := strings.Cut(decimal, ".")
	units, _ := strconv.ParseInt(whole, 10, 64) // an Amount always fits
	number := printer.Sprintf("%d", units)
	if !hasFraction {
		return number
	}
	decimalSeparator := strings.Trim(printer.Sprintf("%.1f", 0.0), "0")
	return number + decimalSeparator + fraction
}
