package readonly

import (
	"errors"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

func TestSearchToolsUseQdrant(t *testing.T) {
	const question = "Do products have a warranty?"
	t.Setenv("TEST_WRITE_KEY", qdranttest.APIKey)
	t.Setenv("TEST_READ_KEY", qdranttest.ReadOnlyAPIKey)
	qdrant := &store.Qdrant{URL: qdranttest.Start(t).URL, Collection: "test", APIKey: "env:TEST_WRITE_KEY", ReadOnlyAPIKey: "env:TEST_READ_KEY"}
	documents := store.Options{Tenant: "acme", Qdrant: qdrant}
	client, err := Open(Options{Backends: backend.Options{Tenant: "acme"}, Documents: documents}, &yamlfile.Problems{})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	call := func(search *tool.Tool) ([]value.Row, error) {
		return client.Call(t.Context(), tool.Call{Subject: tool.Subject{Tenant: "acme", Language: "en"}, Tool: search, Args: value.Row{"query": question}})
	}

	_, err = call(tool.SearchKnowledge)
	if _, final := errors.AsType[*outcome.Stop](err); err == nil || final {
		t.Errorf("before a sync, got %v; want an error that is retried", err)
	}
	if _, err := store.Sync(t.Context(), documents, store.Documents{
		store.Knowledge:   {{Title: question, Text: "The warranty lasts a year.", Source: "en/help.md", Language: "en"}},
		store.PastTickets: {{Title: question, Text: "We extended Bob's warranty.", Source: "en/bob.md", Language: "en"}},
	}); err != nil {
		t.Fatal(err)
	}
	for search, want := range map[*tool.Tool]string{tool.SearchKnowledge: "en/help.md", tool.SearchSimilarTickets: "en/bob.md"} {
		if rows, err := call(search); err != nil || len(rows) != 1 || rows[0]["source"] != want {
			t.Errorf("%s: got %v, %v", search.Name, rows, err)
		}
	}
}
