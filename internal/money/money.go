// Package money holds exact amounts in a currency.
package money

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/currency"
)

// maxMinor is far enough from the end of int64 that the sum of two amounts can't overflow.
const maxMinor = 1e17

// An Amount is a whole number of a currency's smallest unit. Amounts compare with ==.
type Amount struct {
	minor int64
	unit  currency.Unit
}

// Parse reads the form that String writes, such as "USD 49.90".
func Parse(text string) (Amount, error) {
	code, decimal, ok := strings.Cut(text, " ")
	if !ok {
		return Amount{}, fmt.Errorf("%q is not an amount of money; write it like \"USD 49.90\"", text)
	}
	return FromDecimal(decimal, code)
}

// FromDecimal reads a number such as "49.90". It never rounds.
func FromDecimal(decimal, code string) (Amount, error) {
	zero, err := FromMinor(0, code)
	if err != nil {
		return Amount{}, err
	}
	d, _, err := apd.NewFromString(decimal)
	if err != nil {
		return Amount{}, fmt.Errorf("%q is not a decimal number", decimal)
	}
	d.Exponent += zero.scale()
	minor, err := d.Int64()
	if err != nil {
		return Amount{}, fmt.Errorf("%s is not an exact amount of %s", decimal, code)
	}
	return zero.with(minor)
}

// FromMinor counts in the currency's smallest unit: cents of USD, whole yen.
func FromMinor(minor int64, code string) (Amount, error) {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return Amount{}, fmt.Errorf("%q is not an ISO 4217 currency such as USD", code)
	}
	return Amount{unit: unit}.with(minor)
}

func (a Amount) with(minor int64) (Amount, error) {
	if minor > maxMinor || minor < -maxMinor {
		return Amount{}, fmt.Errorf("the amount of %s is too large", a.unit)
	}
	return Amount{minor, a.unit}, nil
}

// scale is the currency's number of decimals in ISO 4217, by which back offices count minor units.
// x/text has those in everyday use instead, which would make 100 centavos of COP into 100 pesos.
func (a Amount) scale() int32 {
	switch a.unit.String() {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF":
		return 4
	default:
		return 2
	}
}

// Minor returns the amount in the currency's smallest unit.
func (a Amount) Minor() int64 { return a.minor }

// Currency returns the amount's currency.
func (a Amount) Currency() currency.Unit { return a.unit }

// Decimal returns the number alone, with all of the currency's decimals.
func (a Amount) Decimal() string { return apd.New(a.minor, -a.scale()).Text('f') }

func (a Amount) String() string { return a.unit.String() + " " + a.Decimal() }

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{-a.minor, a.unit} }

// Add returns a+b, which must be in one currency.
func (a Amount) Add(b Amount) (Amount, error) {
	if a.unit != b.unit {
		return Amount{}, fmt.Errorf("can't add %s to %s", b.unit, a.unit)
	}
	return a.with(a.minor + b.minor)
}

// Compare orders two amounts, which must be in one currency.
func (a Amount) Compare(b Amount) (int, error) {
	if a.unit != b.unit {
		return 0, fmt.Errorf("can't compare %s with %s", a.unit, b.unit)
	}
	return cmp.Compare(a.minor, b.minor), nil
}
