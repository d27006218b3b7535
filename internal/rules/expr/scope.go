// Package expr compiles and evaluates the expressions in skills and policies, which are written in CEL (cel.dev).
//
// A Scope holds the names that an expression may use, and Values holds what they stand for in one run.
// A record is a row with declared fields. A Template is a text with {{ expressions }} in it.
// An expression's Taint, worked out from its syntax tree, says among other things whether a customer can choose its value.
package expr

import (
	"fmt"
	"maps"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Variable is a name in scope: a value of Type if that is set, or else a record of Fields.
type Variable struct {
	Type   value.Type
	Fields value.Fields
	// Many makes the variable a list of such values or records.
	Many  bool
	Taint Taint
}

// A Scope holds the names that an expression may use. The zero Scope is empty.
type Scope struct {
	variables map[string]Variable
}

// With returns a scope that has one more name. A name that is taken keeps its meaning.
func (s Scope) With(name string, v Variable) Scope {
	variables := map[string]Variable{name: v}
	maps.Copy(variables, s.variables)
	return Scope{variables}
}

// Has reports whether the name is taken.
func (s Scope) Has(name string) bool {
	_, ok := s.variables[name]
	return ok
}

var baseEnv = sync.OnceValues(func() (*cel.Env, error) {
	options := append(moneyLibrary(), cel.ParserExpressionSizeLimit(limit.ExpressionBytes), cel.EnableMacroCallTracking())
	return cel.NewEnv(options...)
})

// env returns the CEL environment that declares the scope's names, and the record types among them.
func (s Scope) env() (*cel.Env, records, error) {
	base, err := baseEnv()
	if err != nil {
		return nil, records{}, fmt.Errorf("setting up CEL: %w", err)
	}
	known := records{Provider: base.CELTypeProvider(), fields: map[string]value.Fields{}}
	options := []cel.EnvOption{cel.CustomTypeProvider(known)}
	for name, v := range s.variables {
		celType := celTypes[v.Type]
		if v.Type == "" {
			// No identifier has brackets, so an expression can't name the type and forge a record.
			celType = cel.ObjectType("record(" + name + ")")
			known.fields[celType.TypeName()] = v.Fields
		}
		if v.Many {
			celType = cel.ListType(celType)
		}
		options = append(options, cel.Variable(name, celType))
	}
	env, err := base.Extend(options...)
	return env, known, err
}

var celTypes = map[value.Type]*cel.Type{
	value.String:    cel.StringType,
	value.Int:       cel.IntType,
	value.Bool:      cel.BoolType,
	value.Money:     moneyType,
	value.Date:      cel.TimestampType,
	value.Timestamp: cel.TimestampType,

	value.StringList: cel.ListType(cel.StringType),
	value.IntList:    cel.ListType(cel.IntType),
}

// records tells the type checker the fields of each record. At run time a record is a map.
type records struct {
	types.Provider
	fields map[string]value.Fields
}

func (r records) FindStructType(name string) (*types.Type, bool) {
	if _, ok := r.fields[name]; !ok {
		return nil, false
	}
	return types.NewTypeTypeWithParam(cel.ObjectType(name)), true
}

func (r records) FindStructFieldType(record, name string) (*types.FieldType, bool) {
	field, ok := r.fields[record][name]
	if !ok {
		return nil, false
	}
	return &types.FieldType{Type: celTypes[field.Type]}, true
}
