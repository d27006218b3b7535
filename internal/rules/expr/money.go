package expr

import (
	"fmt"
	"reflect"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock/interlock/internal/base/money"
)

var moneyType = cel.OpaqueType("Money").WithTraits(traits.AdderType | traits.SubtractorType | traits.ComparerType)

// moneyLibrary declares money("USD 1.00") and the operators on money. The operators have no binding here,
// because CEL calls the methods of moneyValue for them.
func moneyLibrary() []cel.EnvOption {
	parse := cel.UnaryBinding(func(text ref.Val) ref.Val { return moneyResult(money.Parse(fmt.Sprint(text.Value()))) })
	options := []cel.EnvOption{
		cel.Function("money", cel.Overload("money_string", []*cel.Type{cel.StringType}, moneyType, parse)),
	}
	for operator, result := range map[string]*cel.Type{
		operators.Add: moneyType, operators.Subtract: moneyType,
		operators.Less: cel.BoolType, operators.LessEquals: cel.BoolType,
		operators.Greater: cel.BoolType, operators.GreaterEquals: cel.BoolType,
	} {
		options = append(options, cel.Function(operator, cel.Overload("money"+operator, []*cel.Type{moneyType, moneyType}, result)))
	}
	return options
}

// moneyValue is an amount as CEL sees it. Arithmetic and order across currencies are errors.
type moneyValue struct{ amount money.Amount }

func moneyResult(amount money.Amount, err error) ref.Val {
	if err != nil {
		return types.WrapErr(err)
	}
	return moneyValue{amount}
}

func (m moneyValue) Type() ref.Type              { return moneyType }
func (m moneyValue) Value() any                  { return m.amount }
func (m moneyValue) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(m)) }

func (m moneyValue) ConvertToNative(reflect.Type) (any, error) { return m.amount, nil }

func (m moneyValue) ConvertToType(t ref.Type) ref.Val {
	return types.NewErr("money is not a %s", t.TypeName())
}

func (m moneyValue) Add(other ref.Val) ref.Val {
	o, ok := other.(moneyValue)
	if !ok {
		return types.MaybeNoSuchOverloadErr(other)
	}
	return moneyResult(m.amount.Add(o.amount))
}

func (m moneyValue) Subtract(other ref.Val) ref.Val {
	o, ok := other.(moneyValue)
	if !ok {
		return types.MaybeNoSuchOverloadErr(other)
	}
	return m.Add(moneyValue{o.amount.Neg()})
}

func (m moneyValue) Compare(other ref.Val) ref.Val {
	o, ok := other.(moneyValue)
	if !ok {
		return types.MaybeNoSuchOverloadErr(other)
	}
	order, err := m.amount.Compare(o.amount)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Int(order)
}
