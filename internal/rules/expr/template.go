package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/escape"
	"github.com/interlock/interlock/internal/base/limit"
)

// A Template is text with {{ expressions }} in it. Their values are never read as a template again.
type Template struct {
	Taint Taint

	literals    []string // the text around the expressions, so one more than those
	expressions []*Expr
}

var errTooLong = fmt.Errorf("the text is over the limit of %d KiB", limit.TextBytes>>10)

// Template compiles text.
func (s Scope) Template(text string) (*Template, error) {
	if len(text) > limit.TextBytes {
		return nil, errTooLong
	}
	t := &Template{}
	for {
		literal, rest, found := strings.Cut(text, "{{")
		t.literals = append(t.literals, literal)
		if !found {
			return t, nil
		}
		inside, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, errors.New("a {{ is never closed; add }}")
		}
		expression, err := s.compile(strings.TrimSpace(inside))
		if err != nil {
			return nil, err
		}
		if !printable(expression.result) {
			return nil, fmt.Errorf("`%s` is of type %s, which can't be written in a text; name one of its fields",
				expression, expression.result)
		}
		t.expressions = append(t.expressions, expression)
		t.Taint |= expression.Taint
		text = after
	}
}

// printable reports whether a type is a plain value or a list of those, and not a record or a map.
func printable(t *cel.Type) bool {
	if t.Kind() == types.ListKind {
		t = t.Parameters()[0]
	}
	for _, scalar := range celTypes {
		if t.IsExactType(scalar) {
			return true
		}
	}
	return false
}

// Shows reports whether the template writes out an expression's value.
func (t *Template) Shows(e *Expr) bool { return slices.ContainsFunc(t.expressions, e.Same) }

// IsFixed reports whether the template has no expression.
func (t *Template) IsFixed() bool { return len(t.expressions) == 0 }

// HasExpressionWith reports whether any one of the template's expressions has all of the taints.
func (t *Template) HasExpressionWith(taints Taint) bool {
	return slices.ContainsFunc(t.expressions, func(expression *Expr) bool { return expression.Taint&taints == taints })
}

// Render fills the template in.
func (t *Template) Render(vars Values, recipient Recipient) (string, error) {
	return t.render(vars, func(_ *Expr, v any) string { return recipient.Format(v) })
}

// RenderEscaped is like Render, for a text that repeats a customer's own words to them.
// It escapes those words, so that they can't become a link or markup.
func (t *Template) RenderEscaped(vars Values, recipient Recipient) (string, error) {
	return t.render(vars, func(expression *Expr, v any) string {
		if expression.Taint.Has(Untrusted) {
			return escape.Quote(recipient.Format(v))
		}
		return recipient.Format(v)
	})
}

func (t *Template) render(vars Values, write func(expression *Expr, v any) string) (string, error) {
	var out strings.Builder
	out.WriteString(t.literals[0])
	for i, expression := range t.expressions {
		v, err := expression.Eval(vars)
		if err != nil {
			return "", err
		}
		out.WriteString(write(expression, v))
		out.WriteString(t.literals[i+1])
		if out.Len() > limit.TextBytes {
			return "", errTooLong
		}
	}
	return strings.TrimSpace(out.String()), nil
}
