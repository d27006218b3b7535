package money

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// A Currency is an ISO 4217 code, in capitals.
type Currency string

// recentCurrencies were added to ISO 4217 after x/text made its table.
var recentCurrencies = []Currency{"MRU", "SLE", "UYW", "VED", "VES", "XAD", "XCG", "ZWG"}

// ParseCurrency reads a code in either case.
func ParseCurrency(code string) (Currency, error) {
	c := Currency(strings.ToUpper(code))
	_, err := currency.ParseISO(string(c))
	known := err == nil || slices.Contains(recentCurrencies, c)
	if len(code) != 3 || !known {
		return "", fmt.Errorf("%q is not an ISO 4217 currency such as USD", code)
	}
	return c, nil
}

// String returns XXX, the code for no currency, for the zero value.
func (c Currency) String() string { return cmp.Or(string(c), "XXX") }

// scale is the currency's number of decimals in ISO 4217, by which back ends count minor units.
// x/text has the decimals in everyday use instead, which would make 100 centavos of COP into 100 pesos.
// The ledger stores minor units, so changing a number here needs a migration.
func (c Currency) scale() int32 {
	switch c {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF", "UYW":
		return 4
	default:
		return 2
	}
}
