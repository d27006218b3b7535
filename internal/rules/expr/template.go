package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/escape"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Template is text with {{ expressions }} in it. What they give is never read as a template again.
type Template struct {
	Taint Taint

	literals []string // one more than holes
	holes    []*Expr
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
		hole, err := s.compile(strings.TrimSpace(inside))
		if err != nil {
			return nil, err
		}
		if !printable(hole.result) {
			return nil, fmt.Errorf("`%s` is of type %s, which can't be written in a text; name one of its fields", hole, hole.result)
		}
		t.holes, t.Taint, text = append(t.holes, hole), t.Taint|hole.Taint, after
	}
}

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
func (t *Template) Shows(e *Expr) bool { return slices.ContainsFunc(t.holes, e.Same) }

// IsFixed reports whether the template has no expression.
func (t *Template) IsFixed() bool { return len(t.holes) == 0 }

// Quotes reports whether any one of the template's expressions has all of the taints.
func (t *Template) Quotes(taints Taint) bool {
	return slices.ContainsFunc(t.holes, func(hole *Expr) bool { return hole.Taint&taints == taints })
}

// A Reader is who a text is written for.
type Reader struct {
	Locale locale.Locale
	Zone   *time.Location
}

// Render fills the template in.
func (t *Template) Render(vars Values, reader Reader) (string, error) {
	return t.render(vars, func(_ *Expr, v any) string { return reader.Write(v) })
}

// ReadBack is Render for a text that gives a customer's own words back to them. It makes those inert.
func (t *Template) ReadBack(vars Values, reader Reader) (string, error) {
	return t.render(vars, func(hole *Expr, v any) string {
		if hole.Taint.Has(Untrusted) {
			return escape.Quote(reader.Write(v))
		}
		return reader.Write(v)
	})
}

func (t *Template) render(vars Values, write func(hole *Expr, v any) string) (string, error) {
	var out strings.Builder
	out.WriteString(t.literals[0])
	for i, hole := range t.holes {
		v, err := hole.Eval(vars)
		if err != nil {
			return "", err
		}
		out.WriteString(write(hole, v))
		out.WriteString(t.literals[i+1])
		if out.Len() > limit.TextBytes {
			return "", errTooLong
		}
	}
	return strings.TrimSpace(out.String()), nil
}

// Write returns a value as the reader expects to see it.
func (r Reader) Write(v any) string {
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
			items[i] = r.Write(item)
		}
		return r.Locale.List(items)
	default:
		return fmt.Sprint(v)
	}
}
