// Package readonly makes the tool calls that change nothing, and holds only the credentials for reading.
//
// A read runs for real. A write is simulated: the Client runs the read that the tool declares for that purpose, and predicts
// from its rows what the write would return. The package also checks tools against their back ends, for `interlock check`.
package readonly

import (
	"context"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// Options names one tenant's tools, and the systems behind them.
type Options struct {
	Tools     tool.Catalog
	Backends  backend.Options
	Documents store.Options
	// DeclaredIn is the file that declares the back ends, for problems with them.
	DeclaredIn string
}

// A Client reaches one tenant's records. It is safe for concurrent use.
type Client struct {
	options   Options
	backends  *backend.Set
	documents store.Store
}

// Open indexes the tenant's documents, leaving out and recording those that have problems.
// Its error names the secrets that are missing; the Client is then good only for Check and Close.
func Open(o Options, problems *yamlfile.Problems) (*Client, error) {
	backends, err := backend.Open(o.Backends, backend.Read)
	return &Client{options: o, backends: backends, documents: store.Open(o.Documents, problems)}, err
}

// Close closes the connections.
func (c *Client) Close() {
	c.backends.Close()
	c.documents.Close()
}

// Call is a tool.Caller that runs a read for real and a write in simulation.
func (c *Client) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	switch {
	case call.Tenant != c.options.Backends.Tenant:
		return nil, call.Failf("the call is for another tenant")
	case call.Tool == tool.SearchKnowledge:
		return search(ctx, c.documents, store.Knowledge, call, call.Language)
	case call.Tool == tool.SearchSimilarTickets:
		return search(ctx, c.documents, store.PastTickets, call, "")
	case call.Tool.Builtin(): // the other built-in tools reach no back end
		return nil, nil
	}
	return c.callDeclared(ctx, call)
}
