package money_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/money"
)

// iso4217 is every currency with a minor unit in the list of 1 January 2026, by how one such unit is written.
var iso4217 = map[string]string{
	"1": `BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF`,
	"0.01": `AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF CHW CNY
		COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR
		IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD
		NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP
		SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG`,
	"0.001":  `BHD IQD JOD KWD LYD OMR TND`,
	"0.0001": `CLF UYW`,
}

func TestMinorUnitsAreThoseOfISO4217(t *testing.T) {
	for unit, codes := range iso4217 {
		for code := range strings.FieldsSeq(codes) {
			if a, err := money.FromMinor(1, strings.ToLower(code)); err != nil || a.String() != code+" "+unit {
				t.Errorf("one minor unit of %s: got %v, %v, want %s", code, a, err, unit)
			}
		}
	}
}

var otherDecimals = money.Decimals{"ISK": 2, "MGA": 0}

func TestDecimalsConvertBothWays(t *testing.T) {
	for text, minor := range map[string]int64{"ISK 5": 500, "ISK -5": -500, "MGA 500.00": 500, "USD 5.00": 500, "JPY 500": 500, "KWD 0.500": 500} {
		a, err := otherDecimals.FromMinor(minor, strings.ToLower(text[:3]))
		if err != nil || a.String() != text {
			t.Errorf("reading %d: got %v, %v, want %s", minor, a, err, text)
		}
		if got, err := otherDecimals.Minor(a); err != nil || got != minor {
			t.Errorf("sending %s: got %d, %v, want %d", text, got, err, minor)
		}
	}
}

func TestDecimalsNeverRoundOrOverflow(t *testing.T) {
	for code, minor := range map[string]int64{"ISK": 550, "MGA": 1e17, "ABC": 1} {
		if a, err := otherDecimals.FromMinor(minor, code); err == nil {
			t.Errorf("reading %d of %s: got %v", minor, code, a)
		}
	}
	for code, minor := range map[string]int64{"MGA": 550, "ISK": 1e17} {
		a, _ := money.FromMinor(minor, code)
		if got, err := otherDecimals.Minor(a); err == nil {
			t.Errorf("sending %v: got %d", a, got)
		}
	}
}
