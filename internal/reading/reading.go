// Package reading makes the calls that change nothing: Low tools, and the queries that
// predict what a write would return. It opens every database read-only.
package reading

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"slices"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/sqlite"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// A Reader reaches one tenant's records. It is safe for concurrent use.
type Reader struct {
	tenant                 *config.Tenant
	paths                  map[string]string
	databases              map[string]*sql.DB
	knowledge, pastTickets *knowledge.Index
}

// Open indexes the tenant's documents, leaving out and recording those that have problems.
// A database that is missing fails its own calls, and nobody else's.
func Open(c *config.Config, t *config.Tenant, problems *source.Problems) *Reader {
	r := &Reader{
		tenant:      t,
		paths:       map[string]string{},
		databases:   map[string]*sql.DB{},
		knowledge:   knowledge.NewIndex(knowledge.Read(c.Dir, t.Folder()+"/knowledge", problems)),
		pastTickets: knowledge.NewIndex(knowledge.Read(c.Dir, t.Folder()+"/past_tickets", problems)),
	}
	for name, database := range t.Databases {
		r.paths[name] = c.Path(database.SQLite)
		r.databases[name] = sqlite.Open(r.paths[name], sqlite.ReadOnly)
	}
	return r
}

// Close closes the databases.
func (r *Reader) Close() {
	for _, db := range r.databases {
		_ = db.Close() // nothing was written, so nothing can be lost
	}
}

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
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	body := call.Tool.SQL
	raw, err := tool.Scan(r.databases[body.Database].QueryContext(ctx, body.Read.Text, call.Bind(body.Read)...)) //nolint:rowserrcheck // Scan checks it
	switch {
	case sqlite.Refused(err):
		return nil, call.Failf("%v", err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	case call.Tool.Writes() && len(raw) == 0:
		return nil, call.Failf("the write would match no row")
	}
	return call.Result(raw)
}

func search(index *knowledge.Index, call tool.Call, language string) ([]value.Row, error) {
	query, _ := call.Args["query"].(string)
	var raw []map[string]any
	for _, s := range index.Search(query, language) {
		raw = append(raw, map[string]any{"title": s.Title, "text": s.Text, "source": s.Source})
	}
	return call.Result(raw)
}

// Check has each database compile the tenant's statements without running them.
// It records those that a database refuses at the tool that holds them.
func (r *Reader) Check(ctx context.Context, problems *source.Problems) {
	for _, t := range r.tenant.Tools {
		if t.Builtin() {
			continue
		}
		if _, err := os.Stat(r.paths[t.SQL.Database]); err != nil {
			problems.File(r.tenant.Folder()+"/tenant.yaml").Errorf("database %s: %v", t.SQL.Database, err)
			continue
		}
		for i, s := range append(slices.Clip(t.SQL.Writes), t.SQL.Read) {
			at := t.At.Key("sql")
			if t.Writes() && i == len(t.SQL.Writes) {
				at = t.At.Key("simulate")
			}
			if s.Text == "" {
				continue
			}
			if _, err := tool.Scan(r.databases[t.SQL.Database].QueryContext(ctx, "EXPLAIN "+s.Text, make([]any, len(s.Params))...)); err != nil { //nolint:rowserrcheck // Scan checks it
				at.Into(problems).Errorf("the database refuses this statement: %v", err)
			}
		}
	}
}
