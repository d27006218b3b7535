package value

import (
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/money"
)

// Row gives the declared types to a raw row from a back end or a message. Undeclared fields are dropped.
// Money may come as "USD 49.90", or as a number in NAME or NAME_minor with its
// currency in NAME_currency or currency.
func (fields Fields) Row(raw map[string]any) (Row, error) { return fields.RowWith(raw, nil) }

// RowWith is like Row, for a back end that counts some currencies' minor units in its own way.
func (fields Fields) RowWith(raw map[string]any, decimals money.Decimals) (Row, error) {
	row := make(Row, len(fields))
	for name, field := range fields {
		v, err := field.read(raw, name, decimals)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", name, err)
		}
		if v != nil {
			row[name] = v
		}
	}
	return row, nil
}

// read returns the field's value in a raw row, or nil if the field is optional and has none.
func (f Field) read(raw map[string]any, name string, decimals money.Decimals) (any, error) {
	given := raw[name]
	if f.Type == Money {
		var err error
		given, err = joinMoney(raw, name, decimals)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case given != nil:
		return f.Type.Parse(plainText(given))
	case f.Optional:
		return nil, nil
	default:
		return nil, errors.New("no value, and it is not declared optional")
	}
}

// joinMoney puts an amount together from the columns that Row describes. Without a currency, it returns the column as it is.
func joinMoney(raw map[string]any, name string, decimals money.Decimals) (any, error) {
	if amount, err := money.Parse(plainText(raw[name])); err == nil {
		return amount, nil
	}
	code := raw[name+"_currency"]
	if code == nil {
		code = raw["currency"]
	}
	if minor := raw[name+"_minor"]; minor != nil {
		n, err := strconv.ParseInt(plainText(minor), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s_minor is not a whole number", name)
		}
		return decimals.FromMinor(n, plainText(code))
	}
	if raw[name] == nil || code == nil {
		return raw[name], nil
	}
	return money.FromDecimal(plainText(raw[name]), plainText(code))
}

// Struct returns the wire form of a row. Row reads it back unchanged.
func (fields Fields) Struct(row Row) *structpb.Struct {
	out := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(row))}
	for name, v := range row {
		out.Fields[name] = fields[name].Type.wire(v)
	}
	return out
}

func (t Type) wire(v any) *structpb.Value {
	const exactInJSON = 1 << 53 // a JSON number may lose digits from here on, so such an int goes as text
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
