package expr

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
)

// An Expr is a checked expression. It is safe for concurrent use.
type Expr struct {
	Taint Taint
	// Literals are the strings that it spells out.
	Literals []string

	text string
	// canonical is the text without its writer's choice of spaces, quotes and brackets.
	canonical string
	literal   bool
	want      value.Type
	result    *cel.Type
	program   cel.Program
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

// Condition compiles the condition at a node, and records any problem there. It returns nil if there is none.
func (s Scope) Condition(at yamlfile.Node, text string) *Expr {
	if text == "" {
		if at.Present() {
			at.Errorf("this condition is empty; write one, or remove its key")
		}
		return nil
	}
	e, err := s.Compile(text, value.Bool)
	at.Check(err)
	return e
}

func (s Scope) compile(text string) (*Expr, error) {
	env, known, err := s.env()
	if err != nil {
		return nil, err
	}
	checked, err := check(env, text)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	program, err := env.Program(checked, cel.CostLimit(limit.ExpressionCost))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	canonical, err := cel.AstToString(checked)
	if err != nil {
		canonical = text // so it equals only the same spelling
	}
	tree := checked.NativeRep()
	return &Expr{
		Taint: s.taintOf(tree, known), Literals: literalsOf(tree),
		text: text, canonical: canonical, literal: tree.Expr().Kind() == ast.LiteralKind, result: checked.OutputType(), program: program,
	}, nil
}

func check(env *cel.Env, text string) (*cel.Ast, error) {
	tree, issues := env.Parse(text)
	if issues.Err() == nil {
		if err := checkSyntax(tree.NativeRep()); err != nil {
			return nil, err
		}
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		message := strings.TrimSuffix(issues.Errors()[0].Message, " (in container '')")
		if strings.HasPrefix(message, "undeclared reference") {
			message += "; name an earlier step, or put literal text in 'single quotes' inside double ones"
		}
		return nil, errors.New(message)
	}
	return tree, checkTypes(tree.NativeRep())
}

func (e *Expr) String() string { return e.text }

// Same reports whether two expressions are written alike, but for spaces, quotes and brackets. Either may be nil.
func (e *Expr) Same(other *Expr) bool {
	return e == other || e != nil && other != nil && e.canonical == other.canonical
}

// IsFixedWord reports whether the expression is true, false, or a literal text that can't be a number or an address.
func (e *Expr) IsFixedWord() bool {
	return e.literal && (e.want == value.Bool || e.want == value.String && !strings.ContainsAny(e.Literals[0], "0123456789@"))
}

// Eval returns the expression's value.
func (e *Expr) Eval(vars Values) (any, error) {
	out, _, err := e.program.Eval(map[string]any(vars))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", e.text, err)
	}
	v := native(out)
	if t, ok := v.(time.Time); ok && e.want == value.Date {
		return value.Day(t), nil
	} else if ok {
		return t.UTC(), nil // one instant must have one spelling in a once key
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
