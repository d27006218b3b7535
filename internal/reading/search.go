package reading

import (
	"context"
	"fmt"
	"regexp"

	"github.com/interlock/interlock/internal/knowledge/store"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

var question = regexp.MustCompile(`[^.!?\n]+\?`)

// search leaves the scores out of its rows: their last digits can differ between the sandbox's processor and the executor's.
func search(ctx context.Context, documents store.Store, shelf store.Shelf, call tool.Call, language string) ([]value.Row, error) {
	query, _ := call.Args["query"].(string)
	hits, err := documents.Search(ctx, shelf, query, language)
	// A long message drowns its question. With several, an answer to one would pass for the answer to all.
	if questions := question.FindAllString(query, 2); err == nil && len(hits) == 0 && len(questions) == 1 {
		hits, err = documents.Search(ctx, shelf, questions[0], language)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	var raw []map[string]any
	for _, h := range hits {
		raw = append(raw, map[string]any{"title": h.Title, "text": h.Text, "source": h.Source})
	}
	return call.Result(raw)
}
