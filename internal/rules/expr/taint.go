package expr

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
)

// Taint says what a value may depend on, beyond the tenant's own records.
type Taint uint8

const (
	// Untrusted values are written, computed from or picked by what a customer wrote.
	Untrusted Taint = 1 << iota
	// AfterWrite values depend on the result of a write, which simulation only predicts.
	AfterWrite
	// Shared values come from rows that may hold what other customers wrote.
	Shared
)

// Has reports whether t includes other.
func (t Taint) Has(other Taint) bool { return t&other != 0 }

// passThroughFunctions pass records along without reading their fields. Any other function, such as ==, may read an untrusted one.
var passThroughFunctions = []string{operators.Index, operators.Conditional, operators.Add, overloads.Size}

// taintOf joins the taints of everything that an expression mentions, wherever it does:
// a value picked by a slot, as an index, a filter or a condition, is as untrusted as the slot.
// Fields are judged by the checked type of their record, so renaming a record in a macro
// hides nothing. That is sound only for the types that checkTypes allows.
func (s Scope) taintOf(checked *ast.AST, known records) (taint Taint) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			taint |= s.variables[globalName(e.AsIdent())].Taint
		case ast.SelectKind:
			record := checked.GetType(e.AsSelect().Operand().ID())
			if known.fields[record.TypeName()][e.AsSelect().FieldName()].Untrusted {
				taint |= Untrusted
			}
		case ast.CallKind:
			hasUntrustedField := func(arg ast.Expr) bool { return contains(checked.GetType(arg.ID()), known.hasUntrusted) }
			readsFields := !slices.Contains(passThroughFunctions, e.AsCall().FunctionName())
			if readsFields && slices.ContainsFunc(e.AsCall().Args(), hasUntrustedField) {
				taint |= Untrusted
			}
		default:
		}
	}))
	return taint
}

// globalName drops the dot with which CEL reaches a global from behind a macro's variable.
func globalName(ident string) string {
	if ident[0] == '.' {
		return ident[1:]
	}
	return ident
}

// hasUntrusted reports whether a type is a record with an untrusted field.
func (r records) hasUntrusted(t *types.Type) bool {
	for _, field := range r.fields[t.TypeName()] {
		if field.Untrusted {
			return true
		}
	}
	return false
}

// contains reports whether t, or a type that it is a list or map of, matches.
func contains(t *types.Type, match func(*types.Type) bool) bool {
	return match(t) || slices.ContainsFunc(t.Parameters(), func(p *types.Type) bool { return contains(p, match) })
}
