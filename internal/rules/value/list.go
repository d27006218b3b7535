package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// There is no list of money, which a budget could not count.
var itemTypes = map[Type]Type{StringList: String, IntList: Int}

// IsList reports whether a value of the type is a list.
func (t Type) IsList() bool { return t.Item() != "" }

// Item returns the type of a list's items, and "" for any other type.
func (t Type) Item() Type { return itemTypes[t] }

func (t Type) parseList(s string) ([]any, error) {
	var items []any
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	if !utf8.ValidString(s) || !json.Valid([]byte(s)) || decoder.Decode(&items) != nil || items == nil {
		return nil, errors.New("the value is not a JSON array")
	}
	for i, item := range items {
		var err error
		switch item.(type) {
		case string, json.Number:
			items[i], err = t.Item().Parse(text(item))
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
	array, _ := json.Marshal(append([]any{}, items...)) // a failure gives "", which is no list
	return string(array)
}
