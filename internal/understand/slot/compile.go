package slot

import (
	"errors"
	"fmt"
	"iter"

	"github.com/interlock/interlock/internal/rules/value"
)

// typeNames lists the types of slot, for errors.
const typeNames = "id, email, enum, date, money or text"

// A scanner finds the values of one type of slot. It yields them in canonical form and in order of appearance, repeats included.
type scanner func(text string, c Context) iter.Seq[string]

// Compile checks a slot's declaration and returns its Finder. An error says how to fix the declaration.
//
// A new type of slot needs a case in newScanner, below. The package comment has all the steps.
func Compile(spec value.SlotSpec) (*Finder, error) {
	scan, err := newScanner(spec)
	if err != nil {
		return nil, err
	}
	if key, types := strayKey(spec); key != "" {
		return nil, fmt.Errorf("a slot of type %s takes no %s: remove it, or set type to %s", spec.Type, key, types)
	}
	return &Finder{scan: scan, many: spec.Many, findsIDs: spec.Type == "id"}, nil
}

// newScanner has a case for each type of slot. The type of its value in a skill is set by [value.SlotSpec.ValueType].
func newScanner(spec value.SlotSpec) (scanner, error) {
	switch spec.Type {
	case "id":
		return idScanner(spec.Pattern)
	case "email":
		return scanEmails, nil
	case "enum":
		return enumScanner(spec.Values)
	case "date":
		return scanDates, nil
	case "money":
		return moneyScanner(spec.Currency)
	case "text":
		return textScanner(spec.Pattern, spec.Group)
	case "":
		return nil, errors.New("the slot has no type: set type to " + typeNames)
	default:
		return nil, fmt.Errorf("unknown slot type %q: use %s", spec.Type, typeNames)
	}
}

// strayKey returns a key that is set although the slot's type doesn't take it, and the types that do.
func strayKey(spec value.SlotSpec) (key, types string) {
	switch {
	case spec.Pattern != "" && spec.Type != "id" && spec.Type != "text":
		return "pattern", "id or text"
	case spec.Group != "" && spec.Type != "text":
		return "group", "text"
	case spec.Many && (spec.Type == "date" || spec.Type == "money"):
		// The two meanings of one ambiguous value, such as 03/04/2026, would pass for a list of two values.
		return "many", "id, email, enum or text"
	case len(spec.Values) > 0 && spec.Type != "enum":
		return "values", "enum"
	case spec.Currency != "" && spec.Type != "money":
		return "currency", "money"
	}
	return "", ""
}

// CompileAll returns the Finder of each slot, by name.
func CompileAll(specs map[string]value.SlotSpec) (map[string]*Finder, error) {
	finders := map[string]*Finder{}
	for name, spec := range specs {
		finder, err := Compile(spec)
		if err != nil {
			return nil, fmt.Errorf("the slot %s: %w", name, err)
		}
		finders[name] = finder
	}
	return finders, nil
}
