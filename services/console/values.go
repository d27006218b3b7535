package console

import (
	"encoding/json"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// plain returns a value exactly, with no rounding or translation, since a signature may cover it.
func plain(value *structpb.Value) string {
	if text, ok := value.GetKind().(*structpb.Value_StringValue); ok {
		return text.StringValue
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)            // the template does that
	_ = encoder.Encode(value.AsInterface()) // JSON's own types always encode
	return strings.TrimSpace(text.String())
}

// A pair is a named value, as a page lists it.
type pair struct{ Name, Value string }

func pairs(object *structpb.Struct) (all []pair) {
	for name, value := range yamlfile.Sorted(object.GetFields()) {
		all = append(all, pair{name, plain(value)})
	}
	return all
}

type table struct {
	Columns []string
	Rows    [][]string
}

func tableOf(rows []*structpb.Struct) table {
	result := table{Columns: columnsOf(rows)}
	for _, row := range rows {
		cells := make([]string, len(result.Columns))
		for i, name := range result.Columns {
			if value := row.GetFields()[name]; value.AsInterface() != nil {
				cells[i] = plain(value)
			}
		}
		result.Rows = append(result.Rows, cells)
	}
	return result
}

// columnsOf returns the columns in alphabetical order, but with id first. It leaves out those that are null throughout.
func columnsOf(rows []*structpb.Struct) (columns []string) {
	hasValue := map[string]bool{}
	for _, row := range rows {
		for name, value := range row.GetFields() {
			if value.AsInterface() != nil {
				hasValue[name] = true
			}
		}
	}
	for name := range yamlfile.Sorted(hasValue) {
		if name == "id" {
			columns = slices.Insert(columns, 0, name)
		} else {
			columns = append(columns, name)
		}
	}
	return columns
}
