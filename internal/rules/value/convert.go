package value

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/money"
)

// Row converts what a back end or the wire gave. Undeclared fields are dropped.
// Money may come as "USD 49.90", or as a number in NAME or NAME_minor with its
// currency in NAME_currency or currency.
func (fields Fields) Row(raw map[string]any) (Row, error) { return fields.RowWith(raw, nil) }

// RowWith is Row for a back end that counts some currencies' minor units in its own way.
func (fields Fields) RowWith(raw map[string]any, decimals money.Decimals) (Row, error) {
	row := make(Row, len(fields))
	for name, field := range fields {
		given, err := raw[name], error(nil)
		if field.Type == Money {
			given, err = joinMoney(raw, name, decimals)
		}
		switch {
		case err != nil:
		case given != nil:
			row[name], err = field.Type.Parse(text(given))
		case !field.Optional:
			err = fmt.Errorf("no value, and it is not declared optional")
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", name, err)
		}
	}
	return row, nil
}

func joinMoney(raw map[string]any, name string, decimals money.Decimals) (any, error) {
	if amount, err := money.Parse(text(raw[name])); err == nil {
		return amount, nil
	}
	code := raw[name+"_currency"]
	if code == nil {
		code = raw["currency"]
	}
	if minor := raw[name+"_minor"]; minor != nil {
		n, err := strconv.ParseInt(text(minor), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s_minor is not a whole number", name)
		}
		return decimals.FromMinor(n, text(code))
	}
	if raw[name] == nil || code == nil {
		return raw[name], nil
	}
	return money.FromDecimal(text(raw[name]), text(code))
}

// Parse reads a value from its text.
func (t Type) Parse(s string) (any, error) {
	switch t {
	case Int:
		return strconv.ParseInt(s, 10, 64)
	case Bool:
		return strconv.ParseBool(s)
	case Money:
		return money.Parse(s)
	case Date:
		at, err := parseTime(s)
		return Day(at), err
	case Timestamp:
		at, err := parseTime(s)
		return at.UTC(), err
	case StringList, IntList:
		return t.parseList(s)
	default:
		if !utf8.ValidString(s) {
			return nil, fmt.Errorf("the text is not UTF-8")
		}
		return s, nil
	}
}

// Day returns the Date on which t falls in its own time zone.
func Day(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }

// timeLayouts are those that databases write, with a space or a T. A time without a zone is in UTC.
var timeLayouts = []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z07", "2006-01-02T15:04"}

func parseTime(s string) (time.Time, error) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(s, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date or time in ISO 8601", s)
}

func text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case []byte:
		return string(v)
	case []any:
		return listText(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	default:
		return fmt.Sprint(v)
	}
}

// Text writes a value as Parse reads it.
func (t Type) Text(v any) string {
	if day, ok := v.(time.Time); ok && t == Date {
		return day.Format(time.DateOnly)
	}
	return text(v)
}

// Struct writes a row for the wire. Row reads it back unchanged.
func (fields Fields) Struct(row Row) *structpb.Struct {
	out := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(row))}
	for name, v := range row {
		out.Fields[name] = fields[name].Type.wire(v)
	}
	return out
}

func (t Type) wire(v any) *structpb.Value {
	const exactInJSON = 1 << 53
	switch v := v.(type) {
	case int64:
		if -exactInJSON < v && v < exactInJSON {
			return structpb.NewNumberValue(float64(v))
		}
	case bool:
		return structpb.NewBoolValue(v)
	case []any:
		list := &structpb.ListValue{}
		for _, item := range v {
			list.Values = append(list.Values, t.Item().wire(item))
		}
		return structpb.NewListValue(list)
	}
	return structpb.NewStringValue(t.Text(v))
}
