// Package expr compiles the CEL in skills and policies, and works out from each
// expression's syntax tree whether a customer can choose its value.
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

// A Variable is a name in scope: a value of Type if that is set, or else a record of Fields.
type Variable struct {
	Type   value.Type
	Fields value.Fields
	Many   bool
	Taint  Taint
}

// A Scope holds the names that an expression may use. The zero Scope is empty.
type Scope struct {
	variables map[string]Variable
}

// With returns a scope that has one more name.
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
	return cel.NewEnv(append(moneyLibrary(), cel.ParserExpressionSizeLimit(limit.ExpressionBytes), cel.EnableMacroCallTracking())...)
})

func (s Scope) env() (*cel.Env, records, error) {
	base, err := baseEnv()
	if err != nil {
		return nil, records{}, fmt.Errorf("setting up CEL: %w", err)
	}
	known := records{Provider: base.CELTypeProvider(), fields: map[string]value.Fields{}}
	options := []cel.EnvOption{cel.CustomTypeProvider(known)}
	for name, v := range s.variables {
		t := celTypes[v.Type]
		if v.Type == "" {
			// No identifier has brackets, so an expression can't name the type and forge a record.
			t = cel.ObjectType("record(" + name + ")")
			known.fields[t.TypeName()] = v.Fields
		}
		if v.Many {
			t = cel.ListType(t)
		}
		options = append(options, cel.Variable(name, t))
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
