package expr

import (
	"errors"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/money"
)

// maxCollections bounds how deeply a type can nest, as the checker is very slow on deep ones.
// A map or filter macro counts as two.
const maxCollections = 48

// checkSyntax refuses what would stall the type checker, and amounts that could only fail at run time.
func checkSyntax(parsed *ast.AST) (err error) {
	collections := 0
	ast.PostOrderVisit(parsed.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.ListKind:
			collections++
		case ast.MapKind:
			collections++
			if slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool { return entry.AsMapEntry().Key().Kind() != ast.LiteralKind }) {
				err = errors.New("write a map's keys as literals")
			}
		case ast.CallKind:
			if call := e.AsCall(); call.FunctionName() == "money" && len(call.Args()) == 1 {
				if text, literal := call.Args()[0].AsLiteral().(types.String); literal && err == nil {
					_, err = money.Parse(string(text))
				}
			}
		default:
		}
	}))
	if collections > maxCollections {
		return errors.New("it builds too many lists and maps; divide it")
	}
	return err
}

// checkTypes refuses the types under which the taint rules or the cost limit would not hold.
func checkTypes(checked *ast.AST) (err error) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch t := checked.GetType(e.ID()); {
		case err != nil, e.Kind() == ast.ListKind && e.AsList().Size() == 0:
		case contains(t, isKind(types.DynKind, types.AnyKind)):
			err = errors.New("a part of it has no single type; don't mix types in a list or map, and don't use dyn")
		case contains(t, isKind(types.NullTypeKind)):
			// Any record passes for null and null for any record, so one could pose as another.
			err = errors.New("there is no null here; test an optional field with has()")
		case slices.ContainsFunc(t.Parameters(), isKind(types.ListKind, types.MapKind)):
			// Each macro could double one, and CEL charges for walking it only afterwards.
			err = errors.New("a list or map can't hold lists or maps")
		}
	}))
	return err
}

func isKind(kinds ...types.Kind) func(*types.Type) bool {
	return func(t *types.Type) bool { return slices.Contains(kinds, t.Kind()) }
}

func literalsOf(checked *ast.AST) (texts []string) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if text, ok := e.AsLiteral().(types.String); ok {
			texts = append(texts, string(text))
		}
	}))
	return texts
}
