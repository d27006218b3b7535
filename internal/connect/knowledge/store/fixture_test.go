package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
)

const (
	returns  = "## What is your return policy?\n\nYou can return any item within 30 days for a full refund.\n\n"
	hours    = "## What are your opening hours?\n\nWe are open Monday to Friday, from 9 am to 6 pm.\n\n"
	warranty = "## Do products have a warranty?\n\nEvery product has a warranty of one year.\n\n"
	garantia = "## Os produtos têm garantia?\n\nTodos os produtos têm um ano de garantia.\n\n"

	askReturns  = "What is your return policy?"
	askHours    = "What are your opening hours?"
	askWarranty = "Do products have a warranty?"
)

// files holds documents by their path in a tenant's folder.
type files map[string]string

// A folder is an operator's, with its knowledge kept in one kind of store.
type folder struct {
	*testing.T
	dir    string
	qdrant *Qdrant
}

func newFolder(t *testing.T, q *Qdrant) folder {
	return folder{t, t.TempDir(), q}
}

func (f folder) options(tenant string) Options {
	return Options{Tenant: tenant, Dir: f.dir, Path: "tenants/" + tenant, Qdrant: f.qdrant}
}

func standIn(t *testing.T) (folder, *qdranttest.Server) {
	server := qdranttest.Start(t)
	t.Setenv("TEST_WRITE_KEY", qdranttest.APIKey)
	t.Setenv("TEST_READ_KEY", qdranttest.ReadOnlyAPIKey)
	return newFolder(t, &Qdrant{URL: server.URL, Collection: "test", APIKey: "env:TEST_WRITE_KEY", ReadOnlyAPIKey: "env:TEST_READ_KEY"}), server
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// write replaces all of a tenant's documents.
func (f folder) write(tenant string, documents files) {
	f.Helper()
	dir := filepath.Join(f.dir, "tenants", tenant)
	f.must(os.RemoveAll(dir))
	for name, text := range documents {
		name = filepath.Join(dir, name)
		f.must(os.MkdirAll(filepath.Dir(name), 0o700))
		f.must(os.WriteFile(name, []byte(text), 0o600))
	}
}

func (f folder) sync(tenant string) ([]Synced, error) {
	o := f.options(tenant)
	return Sync(f.Context(), o, Read(o, new(yamlfile.Problems)))
}

func (f folder) open(tenant string) Store {
	s := Open(f.options(tenant), new(yamlfile.Problems))
	f.Cleanup(s.Close)
	return s
}

// publish returns a store that has these documents for the tenant.
func (f folder) publish(tenant string, documents files) Store {
	f.Helper()
	f.write(tenant, documents)
	if f.qdrant != nil {
		_, err := f.sync(tenant)
		f.must(err)
	}
	return f.open(tenant)
}

func (f folder) search(s Store, corpus Corpus, query, language string) []knowledge.Hit {
	f.Helper()
	hits, err := s.Search(f.Context(), corpus, query, language)
	f.must(err)
	return hits
}

// finds reports whether the section whose title is the question is the best answer to it.
func (f folder) finds(s Store, corpus Corpus, question string) bool {
	f.Helper()
	hits := f.search(s, corpus, question, "en")
	return len(hits) > 0 && hits[0].Title == question
}
