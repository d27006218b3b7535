package reading

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/knowledge/store"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// search leaves the scores out of its rows: their last digits can differ between the sandbox's processor and the executor's.
func search(ctx context.Context, documents store.Store, shelf store.Shelf, call tool.Call, language string) ([]value.Row, error) {
	query, _ := call.Args["query"].(string)
	hits, err := documents.Search(ctx, shelf, query, language)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	var raw []map[string]any
	for _, h := range hits {
		raw = append(raw, map[string]any{"title": h.Title, "text": h.Text, "source": h.Source})
	}
	return call.Result(raw)
}
