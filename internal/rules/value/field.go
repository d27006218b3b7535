// Package value defines the typed values that pass between skills and tools.
//
// A Field is the declaration of one parameter or column, such as "optional untrusted string", and a Row holds values by field.
// In Go a value is a string, int64, bool, money.Amount or time.Time, and a list is a []any.
// A value's wire form is the one that it has in protobuf messages and in the audit log.
package value

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// A Type is what the operator writes in `params` and `returns`.
type Type string

// The types. A Date is midnight UTC of its calendar day.
const (
	String    Type = "string"
	Int       Type = "int"
	Bool      Type = "bool"
	Money     Type = "money"
	Date      Type = "date"
	Timestamp Type = "timestamp"

	StringList Type = "list of string"
	IntList    Type = "list of int"
)

var types = []Type{String, Int, Bool, Money, Date, Timestamp, StringList, IntList}

// A Field is a parameter or a column of a result.
type Field struct {
	Type Type
	// Untrusted marks a result that a customer may have written, or a parameter that accepts one.
	Untrusted bool
	// Optional marks a result that may be NULL, or a parameter that may be left out.
	Optional bool
}

// String returns the field as the operator declares it.
func (f Field) String() string {
	text := string(f.Type)
	if f.Untrusted {
		text = "untrusted " + text
	}
	if f.Optional {
		text = "optional " + text
	}
	return text
}

// Fields are the parameters of a tool, or the columns of its rows.
type Fields map[string]Field

// A Row holds values by field. An optional field without a value is absent.
type Row = map[string]any

// ParseFields reads declarations such as "optional untrusted string".
func ParseFields(at yamlfile.Node, specs map[string]string) Fields {
	fields := Fields{}
	for name, spec := range specs {
		field, err := parseField(spec)
		if at.Key(name).CheckName("field", name) && at.Key(name).Check(err) {
			fields[name] = field
		}
	}
	return fields
}

func parseField(spec string) (Field, error) {
	var field Field
	var typeWords []string
	for word := range strings.FieldsSeq(spec) {
		switch word {
		case "untrusted":
			field.Untrusted = true
		case "optional":
			field.Optional = true
		default:
			typeWords = append(typeWords, word)
		}
	}
	field.Type = Type(strings.Join(typeWords, " "))
	if !slices.Contains(types, field.Type) {
		return field, fmt.Errorf("unknown type %q; use one of %q, after `optional` or `untrusted` if needed", spec, types)
	}
	return field, nil
}
