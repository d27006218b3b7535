// Package money holds exact amounts in a currency. Nothing here rounds, or uses floating point.
// An amount is counted in minor units, which are a currency's smallest: cents of USD, whole yen.
package money

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// maxMinor is far enough from the end of int64 that the sum of two amounts can't overflow.
const maxMinor = 1e17

// An Amount is a whole number of a currency's minor units. Amounts compare with ==.
type Amount struct {
	minor    int64
	currency Currency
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
	number, _, err := apd.NewFromString(decimal)
	if err != nil {
		return Amount{}, fmt.Errorf("%q is not a decimal number", decimal)
	}
	number.Exponent += zero.currency.scale()
	minor, err := number.Int64()
	if err != nil {
		return Amount{}, fmt.Errorf("%s is not an exact amount of %s", decimal, code)
	}
	return zero.withMinor(minor)
}

// FromMinor returns the amount of so many minor units.
func FromMinor(minor int64, code string) (Amount, error) {
	c, err := ParseCurrency(code)
	if err != nil {
		return Amount{}, err
	}
	return Amount{currency: c}.withMinor(minor)
}

// withMinor returns another amount in the same currency, unless it is too large.
func (a Amount) withMinor(minor int64) (Amount, error) {
	if minor > maxMinor || minor < -maxMinor {
		return Amount{}, fmt.Errorf("the amount of %s is too large", a.currency)
	}
	return Amount{minor, a.currency}, nil
}

// Minor returns the amount in minor units.
func (a Amount) Minor() int64 { return a.minor }

// Currency returns the amount's currency.
func (a Amount) Currency() Currency { return a.currency }

// Decimal returns the number alone, with all of the currency's decimals.
func (a Amount) Decimal() string { return apd.New(a.minor, -a.currency.scale()).Text('f') }

func (a Amount) String() string { return a.currency.String() + " " + a.Decimal() }

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{-a.minor, a.currency} }

// Add returns a+b, which must be in one currency.
func (a Amount) Add(b Amount) (Amount, error) {
	if a.currency != b.currency {
		return Amount{}, fmt.Errorf("can't add %s to %s", b.currency, a.currency)
	}
	return a.withMinor(a.minor + b.minor)
}

// Compare orders two amounts, which must be in one currency.
func (a Amount) Compare(b Amount) (int, error) {
	if a.currency != b.currency {
		return 0, fmt.Errorf("can't compare %s with %s", a.currency, b.currency)
	}
	return cmp.Compare(a.minor, b.minor), nil
}
