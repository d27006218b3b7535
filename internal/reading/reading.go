// Package reading makes the calls that change nothing: Low tools, and the reads that
// predict what a write would return. It holds only the credentials for reading.
package reading

import (
	"context"

	"github.com/interlock/interlock/internal/backend"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge/store"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// A Reader reaches one tenant's records. It is safe for concurrent use.
type Reader struct {
	config    *config.Config
	tenant    *config.Tenant
	backends  *backend.Set
	documents store.Store
}

// Open indexes the tenant's documents, leaving out and recording those that have problems.
// Its error names the secrets that are missing; the Reader is then good only for Check and Close.
func Open(c *config.Config, t *config.Tenant, problems *source.Problems) (*Reader, error) {
	backends, err := backend.Open(c, t, backend.Read)
	return &Reader{c, t, backends, store.Open(c, t, problems)}, err
}

// Close hangs up on the back ends.
func (r *Reader) Close() {
	r.backends.Close()
	r.documents.Close()
}

// Call is a tool.Caller that runs a read for real and a write in simulation.
func (r *Reader) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	switch {
	case call.Tenant != r.tenant.Name:
		return nil, call.Failf("the call is for another tenant")
	case call.Tool == tool.SearchKnowledge:
		return search(ctx, r.documents, store.Knowledge, call, call.Language)
	case call.Tool == tool.SearchSimilarTickets:
		return search(ctx, r.documents, store.PastTickets, call, "")
	case call.Tool.Builtin():
		return nil, nil
	}
	return r.declared(ctx, call)
}
