package value_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

func TestRowReadsWhatBackEndsGive(t *testing.T) {
	type raw = map[string]any
	const refused = "refused"
	for _, c := range []struct {
		typ  value.Type
		raw  raw
		want string
	}{
		{value.String, raw{"v": int64(1001)}, "1001"},
		{value.String, raw{"v": []byte("\xff")}, refused},
		{value.String, raw{"v": nil}, refused},
		{value.Int, raw{"v": 3e9}, "3000000000"},
		{value.Int, raw{"v": 3.5}, refused},
		{value.Bool, raw{"v": int64(1)}, "true"},
		{value.Money, raw{"v": "USD 49.90", "currency": "BRL"}, "USD 49.90"},
		{value.Money, raw{"v": 49.9, "currency": "USD"}, "USD 49.90"},
		{value.Money, raw{"v_minor": int64(4990), "v_currency": "BRL", "currency": "USD"}, "BRL 49.90"},
		{value.Money, raw{"v_minor": 49.9, "currency": "USD"}, refused},
		{value.Money, raw{"v": 0.30000000000000004, "currency": "USD"}, refused},
		{value.Money, raw{"v": 49.9}, refused},
		{value.Date, raw{"v": "2026-03-01T23:00:00-03:00"}, "2026-03-01"},
		{value.Date, raw{"v": "01/03/2026"}, refused},
		{value.Timestamp, raw{"v": "2026-03-01 23:00:00"}, "2026-03-01T23:00:00Z"},
		{value.Timestamp, raw{"v": "2026-03-01T23:00:00.5"}, "2026-03-01T23:00:00.5Z"},
		{value.Timestamp, raw{"v": "2026-03-01 23:00:00-03:00"}, "2026-03-02T02:00:00Z"},
		{value.Timestamp, raw{"v": "2026-03-01 23:00:00-03"}, "2026-03-02T02:00:00Z"},
	} {
		got := refused
		if row, err := (value.Fields{"v": {Type: c.typ}}).Row(c.raw); err == nil {
			got = c.typ.Text(row["v"])
		}
		if got != c.want {
			t.Errorf("%s from %v: got %s, want %s", c.typ, c.raw, got, c.want)
		}
	}
}

func TestARowSurvivesTheWireWithoutUndeclaredFields(t *testing.T) {
	fields := value.Fields{
		"id": {Type: value.String}, "small": {Type: value.Int}, "large": {Type: value.Int}, "paid": {Type: value.Bool},
		"total": {Type: value.Money}, "day": {Type: value.Date}, "at": {Type: value.Timestamp}, "tip": {Type: value.Money, Optional: true},
	}
	total, _ := money.Parse("USD 49.90")
	at := time.Date(2026, 3, 1, 2, 3, 4, 5, time.UTC)
	want := value.Row{"id": "007", "small": int64(-7), "large": int64(math.MaxInt64), "paid": false, "total": total, "day": value.Day(at), "at": at}
	raw := fields.Struct(want).AsMap()
	raw["password"] = "undeclared"
	if got, err := fields.Row(raw); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
