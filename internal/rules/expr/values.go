package expr

import (
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

// Values holds what the names in a scope stand for in one run.
type Values map[string]any

// Set binds a name to a value, a row or a list of rows.
func (vars Values) Set(name string, v any) { vars[name] = toCEL(v) }

// toCEL wraps each amount of money, at any depth, so that CEL can compute with it.
func toCEL(v any) any {
	switch v := v.(type) {
	case money.Amount:
		return moneyValue{v}
	case value.Row:
		record := make(map[string]any, len(v))
		for name, field := range v {
			record[name] = toCEL(field)
		}
		return record
	case []value.Row:
		list := make([]any, len(v))
		for i, row := range v {
			list[i] = toCEL(row)
		}
		return list
	default:
		return v
	}
}

// fromCEL returns an expression's result as one of package value's Go types.
func fromCEL(v ref.Val) any {
	list, ok := v.(traits.Lister)
	if !ok {
		return v.Value()
	}
	items := []any{}
	for it := list.Iterator(); it.HasNext().Value() == true; {
		items = append(items, fromCEL(it.Next()))
	}
	return items
}
