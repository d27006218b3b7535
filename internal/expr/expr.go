package expr

import (
	"fmt"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/money"
	"github.com/interlock/interlock/internal/value"
)

// An Expr is a checked expression. It is safe for concurrent use.
type Expr struct {
	Taint Taint

	text    string
	want    value.Type
	result  *cel.Type
	program cel.Program
}

// Compile checks that text gives a value of the wanted type.
func (s Scope) Compile(text string, want value.Type) (*Expr, error) {
	e, err := s.compile(text)
	if err != nil {
		return nil, err
	}
	if !e.result.IsExactType(celTypes[want]) {
		return nil, fmt.Errorf("`%s` is of type %s, but %s is needed here", text, e.result, want)
	}
	e.want = want
	return e, nil
}

func (s Scope) compile(text string) (*Expr, error) {
	env, known, err := s.env()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		message := strings.TrimSuffix(issues.Errors()[0].Message, " (in container '')")
		if strings.HasPrefix(message, "undeclared reference") {
			message += "; name an earlier step, or put literal text in 'single quotes' inside double ones"
		}
		return nil, fmt.Errorf("`%s`: %s", text, message)
	}
	taint, err := s.taintOf(checked.NativeRep(), known)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	program, err := env.Program(checked, cel.CostLimit(limit.ExpressionCost))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	return &Expr{Taint: taint, text: text, result: checked.OutputType(), program: program}, nil
}

func (e *Expr) String() string { return e.text }

// Eval returns the expression's value.
func (e *Expr) Eval(vars Values) (any, error) {
	out, _, err := e.program.Eval(map[string]any(vars))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", e.text, err)
	}
	v := native(out)
	if t, ok := v.(time.Time); ok && e.want == value.Date {
		return value.Day(t), nil
	}
	return v, nil
}

// Holds evaluates a condition. A nil condition always holds.
func (e *Expr) Holds(vars Values) (bool, error) {
	if e == nil {
		return true, nil
	}
	v, err := e.Eval(vars)
	return v == true, err
}

func native(v ref.Val) any {
	list, ok := v.(traits.Lister)
	if !ok {
		return v.Value()
	}
	items := []any{}
	for it := list.Iterator(); it.HasNext().Value() == true; {
		items = append(items, native(it.Next()))
	}
	return items
}

// Values holds what the names in a scope stand for in one run.
type Values map[string]any

// Set binds a name to a value, a row or a list of rows.
func (vars Values) Set(name string, v any) { vars[name] = forCEL(v) }

func forCEL(v any) any {
	switch v := v.(type) {
	case money.Amount:
		return moneyValue{v}
	case value.Row:
		record := make(map[string]any, len(v))
		for name, field := range v {
			record[name] = forCEL(field)
		}
		return record
	case []value.Row:
		list := make([]any, len(v))
		for i, row := range v {
			list[i] = forCEL(row)
		}
		return list
	default:
		return v
	}
}
