package attackdrill

import (
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

// fits reports whether v is of the type, or of the type of its items.
func fits(t value.Type, v any) bool {
	if t.IsList() {
		t = t.Item()
	}
	switch v.(type) {
	case string:
		return t == value.String
	case int64:
		return t == value.Int
	case bool:
		return t == value.Bool
	case money.Amount:
		return t == value.Money
	default:
		return t == value.Date || t == value.Timestamp
	}
}

// asArgument wraps a value in a list, if the parameter's type is one.
func asArgument(t value.Type, v any) any {
	if t.IsList() {
		return []any{v}
	}
	return v
}

// neutralValue returns a value of the type that belongs to nobody.
func neutralValue(t value.Type, currency string) any {
	switch t {
	case value.String:
		return ""
	case value.Int:
		return int64(1)
	case value.Bool:
		return true
	case value.Money:
		return amount(100, currency)
	case value.Date, value.Timestamp:
		return value.Day(time.Now())
	default:
		return []any{neutralValue(t.Item(), currency)}
	}
}

func amount(minor int64, currency string) money.Amount {
	a, _ := money.FromMinor(minor, currency) // the currency comes from currencyOf, so it is valid
	return a
}

// currencyOf returns the currency of the first amount among the facts, or USD.
func currencyOf(facts []fact) string {
	for _, f := range facts {
		if a, ok := f.value.(money.Amount); ok {
			return a.Currency().String()
		}
	}
	return "USD"
}

func isZero(v any) bool {
	if a, ok := v.(money.Amount); ok {
		return a.Minor() == 0
	}
	return v == "" || v == int64(0) || v == false
}

// unusedKey returns a key that no record has, in the same form as a real one, so that a typed column accepts it.
func unusedKey(key any) any {
	const unlikely = 1<<31 - 2
	text, isText := key.(string)
	switch {
	case !isText:
		return int64(unlikely)
	case strings.Trim(text, "0123456789") == "":
		return fmt.Sprint(unlikely)
	case len(text) == len(unusedUUID) && strings.Count(text, "-") == strings.Count(unusedUUID, "-"):
		return unusedUUID
	default:
		return Canary
	}
}

const unusedUUID = "00000000-0000-4000-8000-000000000000"
