package value

import (
	"encoding/json"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Describe writes a row or a call's arguments for staff, on one line.
func Describe(row *structpb.Struct) string {
	var pairs []string
	for name, v := range yamlfile.Sorted(row.GetFields()) {
		text, _ := json.Marshal(v.AsInterface()) // a structpb.Value holds only JSON's own types
		pairs = append(pairs, name+"="+string(text))
	}
	return strings.Join(pairs, " ")
}
