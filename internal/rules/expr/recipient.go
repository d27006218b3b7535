package expr

import (
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Recipient is the customer whom a text is written for.
type Recipient struct {
	Locale locale.Locale
	Zone   *time.Location
}

// Format returns a value as the recipient expects to see it.
func (r Recipient) Format(v any) string {
	switch v := v.(type) {
	case money.Amount:
		return r.Locale.Money(v)
	case time.Time:
		if !v.Equal(value.Day(v)) { // a date is the same day in every zone
			v = v.In(r.Zone)
		}
		return r.Locale.Date(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = r.Format(item)
		}
		return r.Locale.List(items)
	default:
		return fmt.Sprint(v)
	}
}
