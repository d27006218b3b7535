// Package reading makes the calls that change nothing: Low tools, and the reads that
// predict what a write would return. It holds only the credentials for reading.
package reading

import (
	"context"

	"github.com/interlock/interlock/internal/backend"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// A Reader reaches one tenant's records. It is safe for concurrent use.
type Reader struct {
	config                 *config.Config
	tenant                 *config.Tenant
	backends               *backend.Set
	knowledge, pastTickets *knowledge.Index
}

// Open indexes the tenant's documents, leaving out and recording those that have problems.
// Its error names the secrets that are missing; the Reader is then good only for Check and Close.
func Open(c *config.Config, t *config.Tenant, problems *source.Problems) (*Reader, error) {
	backends, err := backend.Open(c, t, backend.Read)
	return &Reader{
		config:      c,
		tenant:      t,
		backends:    backends,
		knowledge:   knowledge.NewIndex(knowledge.Read(c.Dir, t.Folder()+"/knowledge", problems)),
		pastTickets: knowledge.NewIndex(knowledge.Read(c.Dir, t.Folder()+"/past_tickets", problems)),
	}, err
}

// Close hangs up on the back ends.
func (r *Reader) Close() { r.backends.Close() }

// Call is a tool.Caller that runs a read for real and a write in simulation.
func (r *Reader) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	switch {
	case call.Tenant != r.tenant.Name:
		return nil, call.Failf("the call is for another tenant")
	case call.Tool == tool.SearchKnowledge:
		return search(r.knowledge, call, call.Language)
	case call.Tool == tool.SearchSimilarTickets:
		return search(r.pastTickets, call, "")
	case call.Tool.Builtin():
		return nil, nil
	}
	return r.declared(ctx, call)
}

func search(index *knowledge.Index, call tool.Call, language string) ([]value.Row, error) {
	query, _ := call.Args["query"].(string)
	var raw []map[string]any
	for _, s := range index.Search(query, language) {
		raw = append(raw, map[string]any{"title": s.Title, "text": s.Text, "source": s.Source})
	}
	return call.Result(raw)
}
