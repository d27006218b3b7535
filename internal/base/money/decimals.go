package money

import (
	"fmt"

	"github.com/cockroachdb/apd/v3"
)

// MaxDecimals is the most decimals that any currency has.
const MaxDecimals = 4

// Decimals lists the currencies whose minor units another system counts differently from ISO 4217.
// With ISK at 2, that system's 500 is ISK 5. A nil Decimals follows ISO 4217.
type Decimals map[Currency]int32

// of returns the number of decimals that the other system gives a currency.
func (d Decimals) of(c Currency) int32 {
	if decimals, differs := d[c]; differs {
		return decimals
	}
	return c.scale()
}

// FromMinor reads a number of the other system's minor units. It never rounds.
func (d Decimals) FromMinor(minor int64, code string) (Amount, error) {
	c, err := ParseCurrency(code)
	if err != nil {
		return Amount{}, err
	}
	return FromDecimal(apd.New(minor, -d.of(c)).Text('f'), code)
}

// Minor returns an amount in the other system's minor units. It never rounds.
func (d Decimals) Minor(a Amount) (int64, error) {
	decimals := d.of(a.currency)
	minor, err := apd.New(a.minor, decimals-a.currency.scale()).Int64()
	if err != nil {
		return 0, fmt.Errorf("%s can't be counted in units of %d decimals", a, decimals)
	}
	return minor, nil
}
