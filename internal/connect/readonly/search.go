package readonly

import (
	"context"
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// questions returns each stretch of text that runs from the end of a sentence or a line to a question mark.
func questions(text string) (found []string) {
	for {
		end := strings.IndexAny(text, ".!?\n")
		if end < 0 {
			return found
		}
		if end > 0 && text[end] == '?' {
			found = append(found, text[:end+1])
		}
		text = text[end+1:]
	}
}

// search runs a built-in search tool. It leaves the scores out of its rows, because
// their last digits can differ between the sandbox's processor and the executor's.
func search(ctx context.Context, documents store.Store, corpus store.Corpus, call tool.Call, language string) ([]value.Row, error) {
	query, _ := call.Args["query"].(string)
	hits, err := documents.Search(ctx, corpus, query, language)
	// A long message may match nothing although its question would, so try the question alone. Don't if there are
	// several, or the answer to one would pass for the answer to all.
	if asked := questions(query); err == nil && len(hits) == 0 && len(asked) == 1 {
		hits, err = documents.Search(ctx, corpus, asked[0], language)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	var raw []map[string]any
	for _, hit := range hits {
		raw = append(raw, map[string]any{"title": hit.Title, "text": hit.Text, "source": hit.Source})
	}
	return call.Result(raw)
}
