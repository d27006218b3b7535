package expr

import (
	"cmp"
	"errors"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/money"
)

// maxCollections bounds the lists and maps in an expression, and so how deeply a type can nest:
// CEL's type checker is very slow on deep ones.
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
			if slices.ContainsFunc(e.AsMap().Entries(), hasComputedKey) {
				err = errors.New("write a map's keys as literals")
			}
		case ast.CallKind:
			if moneyErr := checkMoneyLiteral(e.AsCall()); moneyErr != nil {
				err = cmp.Or(err, moneyErr)
			}
		default:
		}
	}))
	if collections > maxCollections {
		return errors.New("it builds too many lists and maps; divide it")
	}
	return err
}

func hasComputedKey(entry ast.EntryExpr) bool {
	return entry.AsMapEntry().Key().Kind() != ast.LiteralKind
}

// checkMoneyLiteral parses the argument of a call such as money('USD 1.00'). Any other call passes.
func checkMoneyLiteral(call ast.CallExpr) error {
	if call.FunctionName() != "money" || len(call.Args()) != 1 {
		return nil
	}
	text, isLiteral := call.Args()[0].AsLiteral().(types.String)
	if !isLiteral {
		return nil
	}
	_, err := money.Parse(string(text))
	return err
}

// checkTypes refuses the types under which the taint rules or the cost limit would not hold.
func checkTypes(checked *ast.AST) (err error) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		isEmptyList := e.Kind() == ast.ListKind && e.AsList().Size() == 0 // its item type is dyn, but it has no items
		if err != nil || isEmptyList {
			return
		}
		switch t := checked.GetType(e.ID()); {
		case contains(t, isKind(types.DynKind, types.AnyKind)):
			err = errors.New("a part of it has no single type; don't mix types in a list or map, and don't use dyn")
		case contains(t, isKind(types.NullTypeKind)):
			// Any record passes for null and null for any record, so one record type could pass for another and lose its taint.
			err = errors.New("there is no null here; test an optional field with has()")
		case slices.ContainsFunc(t.Parameters(), isKind(types.ListKind, types.MapKind)):
			// Each macro could double the size of a nested list, and CEL counts the cost of walking it only afterwards.
			err = errors.New("a list or map can't hold lists or maps")
		}
	}))
	return err
}

func isKind(kinds ...types.Kind) func(*types.Type) bool {
	return func(t *types.Type) bool { return slices.Contains(kinds, t.Kind()) }
}
