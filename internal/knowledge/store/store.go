// Package store searches a tenant's documents where interlock.yaml keeps them: in memory, or in Qdrant.
// Both give the same hits with the same scores, which depend on no other tenant and no other shelf.
package store

import (
	"context"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge"
	"github.com/interlock/interlock/internal/source"
)

// A Shelf is one of a tenant's folders of documents. A search never leaves its shelf.
type Shelf string

const (
	// Knowledge may be quoted to customers.
	Knowledge Shelf = "knowledge"
	// PastTickets hold other customers' words, and are for staff.
	PastTickets Shelf = "past_tickets"
)

var shelves = []Shelf{Knowledge, PastTickets}

// Documents are a tenant's screened sections.
type Documents map[Shelf][]knowledge.Section

// Read returns what a tenant's folders hold, leaving out and recording the documents that have problems.
func Read(c *config.Config, t *config.Tenant, problems *source.Problems) Documents {
	documents := Documents{}
	for _, shelf := range shelves {
		documents[shelf] = knowledge.Read(c.Dir, t.Folder()+"/"+string(shelf), problems)
	}
	return documents
}

// A Store searches one tenant's documents. It is safe for concurrent use.
type Store interface {
	// Search returns the sections that answer a query, best first. An empty language means any.
	Search(ctx context.Context, shelf Shelf, query, language string) ([]knowledge.Hit, error)
	Close()
}

// Open returns a tenant's store. Only the embedded one reads the folders, and so records problems.
// A Qdrant that is down, or whose key is missing, fails searches and nothing else.
func Open(c *config.Config, t *config.Tenant, problems *source.Problems) Store {
	if q := c.Knowledge.Qdrant; q != nil {
		points, err := bind(c, t, q.ReadOnlyAPIKey)
		if err != nil {
			return unusable{err}
		}
		return &remote{tenant: t.Name, points: points}
	}
	indexes := embedded{}
	for shelf, sections := range Read(c, t, problems) {
		indexes[shelf] = knowledge.NewIndex(sections)
	}
	return indexes
}

type embedded map[Shelf]*knowledge.Index

func (e embedded) Search(_ context.Context, shelf Shelf, query, language string) ([]knowledge.Hit, error) {
	return e[shelf].Search(query, language), nil
}

func (embedded) Close() {}

type unusable struct{ err error }

func (u unusable) Search(context.Context, Shelf, string, string) ([]knowledge.Hit, error) {
	return nil, u.err
}

func (unusable) Close() {}
