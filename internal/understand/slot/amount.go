package slot

import (
	"regexp"
	"strings"
	"sync"
)

// An amount is a number as the text spells it, with the currency mark beside it.
type amount struct {
	span            // the number and its mark
	digits   string // with their separators
	currency string // an ISO code, dollarSign, pesos, or "" with no mark
}

// Marks that several currencies share.
const (
	dollarSign = "$"
	pesos      = "pesos"
)

// A currencyMark names a currency beside a number. Symbols and codes go on
// either side; names only follow.
type currencyMark struct {
	text, currency string
	isName         bool // a word such as "euros", and not a symbol or a code
}

// currencyMarks lists a mark before any that it ends with. It leaves out codes
// that are also words, such as ALL and TRY.
var currencyMarks = sync.OnceValue(func() []currencyMark {
	var marks []currencyMark
	add := func(currency, symbols, names string) {
		for s := range strings.FieldsSeq(symbols) {
			marks = append(marks, currencyMark{text: s, currency: currency})
		}
		for s := range strings.FieldsSeq(names) {
			marks = append(marks, currencyMark{text: s, currency: currency, isName: true})
		}
	}
	add("BRL", "R$ BRL", "reais")
	add("USD", "US$ U$S U$ USD", "dollars dollar bucks dólares dolares dólar dolar")
	add("EUR", "€ EUR", "euros euro")
	add("GBP", "£ GBP", "pounds libras")
	add("CAD", "CA$ C$ CAD", "")
	add("AUD", "AU$ A$ AUD", "")
	add("MXN", "MX$ MXN", "")
	add("JPY", "¥ JPY", "yen")
	add("INR", "₹ INR", "rupees")
	for code := range strings.FieldsSeq("ARS CHF CLP CNY COP CZK DKK HKD KRW KWD NOK NZD PLN SEK SGD UYU ZAR") {
		add(code, code, "")
	}
	add(pesos, "", "pesos")
	add(dollarSign, "$", "")
	return marks
})

// numberPattern takes a space as a thousands mark only in a number that ends
// in a decimal comma; elsewhere it separates two numbers.
var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b\d{1,3}(?: \d{3})+,\d\d\b|\d+(?:[.,']\d+)*`)
})

// writtenAmounts returns every number in text, with its currency if marked.
func writtenAmounts(text string) []amount {
	var amounts []amount
	for _, m := range numberPattern().FindAllStringIndex(text, -1) {
		amounts = append(amounts, amount{span: span{m[0], m[1]}, digits: text[m[0]:m[1]]})
	}
	taken := 0 // a mark before this offset belongs to an earlier number
	for i := range amounts {
		number := &amounts[i]
		before, bytesBefore := markBefore(text[taken:number.start])
		after, bytesAfter := markAfter(text[number.end:])
		if !after.isName && i+1 < len(amounts) && number.markBelongsToNext(text, bytesAfter, amounts[i+1]) {
			after = currencyMark{}
		}
		number.start -= bytesBefore
		number.currency = before.currency
		saysWhichDollar := before.currency == dollarSign && after.text != "dollars" // as in "$20 CAD"
		if after.currency != "" && (bytesBefore == 0 || saysWhichDollar) {
			number.end += bytesAfter
			number.currency = after.currency
		}
		taken = number.end
	}
	return amounts
}

// markBelongsToNext reports whether the mark in the n bytes after a belongs to the
// next number, as in "order 1002 USD 49.90" but not "49.90 USD 2 times".
func (a amount) markBelongsToNext(text string, n int, next amount) bool {
	if n == 0 {
		return false
	}
	switch text[a.end+n : next.start] {
	case "":
		return true
	case " ":
		return text[a.end] == ' ' && (next.hasCents() || !a.hasCents())
	}
	return false
}

// markBefore returns the mark that ends text, and its length with any space.
func markBefore(text string) (currencyMark, int) {
	trimmed := strings.TrimRight(text, " ")
	for _, mark := range currencyMarks() {
		start := len(trimmed) - len(mark.text)
		if mark.isName || start < 0 || !strings.EqualFold(trimmed[start:], mark.text) {
			continue
		}
		insideWord := startsWithLetter(mark.text) && endsWithLetter(trimmed[:start])
		if !insideWord {
			return mark, len(text) - start
		}
	}
	return currencyMark{}, 0
}

// markAfter returns the mark that starts text, and its length with any space.
func markAfter(text string) (currencyMark, int) {
	trimmed := strings.TrimLeft(text, " ")
	for _, mark := range currencyMarks() {
		end := len(mark.text)
		if end > len(trimmed) || !strings.EqualFold(trimmed[:end], mark.text) {
			continue
		}
		insideWord := endsWithLetter(mark.text) && startsWithLetter(trimmed[end:])
		if !insideWord {
			return mark, len(text) - len(trimmed) + end
		}
	}
	return currencyMark{}, 0
}

func (a amount) hasCents() bool {
	i := strings.LastIndexAny(a.digits, ".,")
	return i >= 0 && i == len(a.digits)-3
}

// isMultiplied reports whether a is only the start of "$5k" or "R$ 2 mil".
func (a amount) isMultiplied(text string) bool {
	rest := strings.TrimPrefix(text[a.end:], " ")
	for _, word := range [...]string{"k", "m", "mil", "thousand", "million", "milhão", "milhões", "millón", "millones"} {
		if len(rest) >= len(word) && strings.EqualFold(rest[:len(word)], word) && !startsWithLetter(rest[len(word):]) {
			return true
		}
	}
	return false
}

// standsAlone reports whether a is no part of a word, time or percentage.
func (a amount) standsAlone(text string) bool {
	rest := text[a.end:]
	return !endsWithLetter(text[:a.start]) && !startsWithLetter(rest) &&
		!strings.HasPrefix(rest, "%") && !a.joinsMoreDigits(text, "-/:")
}
