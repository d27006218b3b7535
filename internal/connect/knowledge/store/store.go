// Package store searches a tenant's documents where interlock.yaml keeps them: in memory (the embedded store), or in Qdrant.
//
// A tenant has two corpora, each a folder of documents: knowledge and past tickets. The embedded store reads them when it is
// opened. Qdrant gets them from a sync, which `interlock knowledge sync` runs. Both stores give the same hits with the same
// scores, which depend on no other tenant and no other corpus.
package store

import (
	"context"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
)

// A Corpus is one of a tenant's folders of documents. A search never leaves its corpus.
type Corpus string

const (
	// Knowledge may be quoted to customers.
	Knowledge Corpus = "knowledge"
	// PastTickets hold other customers' words, and are for staff.
	PastTickets Corpus = "past_tickets"
)

var corpora = []Corpus{Knowledge, PastTickets}

// Options says where one tenant's documents are.
type Options struct {
	Tenant string
	// Dir is the operator's folder, and Path is the tenant's within it.
	Dir, Path string
	// Qdrant is nil for a store in memory.
	Qdrant *Qdrant
}

// Qdrant names a collection, and refers to its two keys.
type Qdrant struct {
	URL, Collection        string
	APIKey, ReadOnlyAPIKey secret.Ref
}

// Documents are the sections of a tenant's documents that passed the injection screen.
type Documents map[Corpus][]knowledge.Section

// Read returns what a tenant's folders hold, leaving out and recording the documents that have problems.
func Read(o Options, problems *yamlfile.Problems) Documents {
	documents := Documents{}
	for _, corpus := range corpora {
		documents[corpus] = knowledge.Read(o.Dir, o.Path+"/"+string(corpus), problems)
	}
	return documents
}

// A Store searches one tenant's documents. It is safe for concurrent use.
type Store interface {
	// Search returns the sections that answer a query, best first. An empty language means any.
	Search(ctx context.Context, corpus Corpus, query, language string) ([]knowledge.Hit, error)
	Close()
}

// Open returns a tenant's store. Only the embedded one reads the folders, and so records problems.
// A Qdrant that is down, or whose key is missing, fails searches and nothing else.
func Open(o Options, problems *yamlfile.Problems) Store {
	if o.Qdrant != nil {
		points, err := bind(o, o.Qdrant.ReadOnlyAPIKey)
		if err != nil {
			return unusable{err}
		}
		return &remote{tenant: o.Tenant, points: points}
	}
	indexes := embedded{}
	for corpus, sections := range Read(o, problems) {
		indexes[corpus] = knowledge.NewIndex(sections)
	}
	return indexes
}

// embedded is the Store in memory.
type embedded map[Corpus]*knowledge.Index

func (e embedded) Search(_ context.Context, corpus Corpus, query, language string) ([]knowledge.Hit, error) {
	return e[corpus].Search(query, language), nil
}

func (embedded) Close() {}

// unusable is a Store that could not be opened. Each search returns the reason.
type unusable struct{ err error }

func (u unusable) Search(context.Context, Corpus, string, string) ([]knowledge.Hit, error) {
	return nil, u.err
}

func (unusable) Close() {}
