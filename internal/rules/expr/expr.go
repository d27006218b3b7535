package expr

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
)

// An Expr is a checked expression. It is safe for concurrent use.
type Expr struct {
	Taint Taint
	// Literals are the string constants in the expression.
	Literals []string

	text string
	// canonical is the text without its writer's choice of spaces, quotes and brackets.
	canonical string
	// isLiteral says that the whole expression is one constant.
	isLiteral bool
	// want is the type that Compile was asked for. It tells a date from a timestamp, which CEL can't.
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

// Condition compiles the condition at a node, and records any problem there. It returns nil if there is no condition.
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
	checked, err := parseAndCheck(env, text)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	program, err := env.Program(checked, cel.CostLimit(limit.ExpressionCost))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", text, err)
	}
	canonical, err := cel.AstToString(checked)
	if err != nil {
		canonical = text // Same then matches only the identical spelling
	}
	tree := checked.NativeRep()
	return &Expr{
		Taint:     s.taintOf(tree, known),
		Literals:  literalsOf(tree),
		text:      text,
		canonical: canonical,
		isLiteral: tree.Expr().Kind() == ast.LiteralKind,
		result:    checked.OutputType(),
		program:   program,
	}, nil
}

func parseAndCheck(env *cel.Env, text string) (*cel.Ast, error) {
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if err := checkSyntax(parsed.NativeRep()); err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	return checked, checkTypes(checked.NativeRep())
}

// firstIssue words the first of CEL's errors for the operator.
func firstIssue(issues *cel.Issues) error {
	message := strings.TrimSuffix(issues.Errors()[0].Message, " (in container '')")
	if strings.HasPrefix(message, "undeclared reference") {
		message += "; name an earlier step, or put literal text in 'single quotes' inside double ones"
	}
	return errors.New(message)
}

func (e *Expr) String() string { return e.text }

// Same reports whether two expressions are written alike, but for spaces, quotes and brackets. Either may be nil.
func (e *Expr) Same(other *Expr) bool {
	if e == nil || other == nil {
		return e == other
	}
	return e.canonical == other.canonical
}

// IsFixedWord reports whether the expression is true, false, or a literal text that can't be a number or an address.
func (e *Expr) IsFixedWord() bool {
	if !e.isLiteral {
		return false
	}
	if e.want == value.String {
		return !strings.ContainsAny(e.Literals[0], "0123456789@")
	}
	return e.want == value.Bool
}

// Eval returns the expression's value.
func (e *Expr) Eval(vars Values) (any, error) {
	out, _, err := e.program.Eval(map[string]any(vars))
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", e.text, err)
	}
	result := fromCEL(out)
	moment, isTime := result.(time.Time)
	switch {
	case !isTime:
		return result, nil
	case e.want == value.Date:
		return value.Day(moment), nil
	default:
		return moment.UTC(), nil // one instant must always give the same `once` key, whatever its time zone
	}
}

// Holds evaluates a condition. A nil condition always holds.
func (e *Expr) Holds(vars Values) (bool, error) {
	if e == nil {
		return true, nil
	}
	v, err := e.Eval(vars)
	return v == true, err
}

func literalsOf(checked *ast.AST) (texts []string) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if text, ok := e.AsLiteral().(types.String); ok {
			texts = append(texts, string(text))
		}
	}))
	return texts
}
