package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// itemTypes has no list of money, because a budget could not count one.
var itemTypes = map[Type]Type{StringList: String, IntList: Int}

// IsList reports whether a value of the type is a list.
func (t Type) IsList() bool { return t.Item() != "" }

// Item returns the type of a list's items, and "" for any other type.
func (t Type) Item() Type { return itemTypes[t] }

func (t Type) parseList(s string) ([]any, error) {
	var items []any
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	isJSON := utf8.ValidString(s) && json.Valid([]byte(s)) // Decode alone would ignore what follows the array
	if !isJSON || decoder.Decode(&items) != nil || items == nil {
		return nil, errors.New("the value is not a JSON array")
	}
	for i, item := range items {
		var err error
		switch item.(type) {
		case string, json.Number:
			items[i], err = t.Item().Parse(plainText(item))
		default:
			err = errors.New("it is neither text nor a number")
		}
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return items, nil
}

// listText writes a JSON array, which SQLite and PostgreSQL can both take apart.
func listText(items []any) string {
	items = append([]any{}, items...) // a nil slice would be written as null
	array, _ := json.Marshal(items)   // a failure gives "", which parseList refuses
	return string(array)
}
