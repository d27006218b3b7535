package reading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/interlock/interlock/internal/backend"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/postgres"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/sqltext"
	"github.com/interlock/interlock/internal/tool"
)

// Check compares the tenant's tools with their back ends, and calls none of them: databases compile
// the statements, and MCP servers show their schemas. Its error names what it couldn't reach.
func (r *Reader) Check(ctx context.Context, problems *source.Problems) error {
	unreached := map[string]error{}
	for name, db := range r.backends.Databases {
		err := ping(ctx, db, limit.ToolTimeout)
		if path := r.tenant.Databases[name].SQLite; path != "" && err != nil {
			_, missing := os.Stat(r.config.Path(path))
			err = cmp.Or(missing, err)
		}
		if err != nil && (!db.IsPostgres || errors.Is(err, postgres.ErrCanWrite)) {
			problems.File(r.tenant.Folder()+"/tenant.yaml").Errorf("database %s: %v", name, err)
		}
		unreached["database "+name] = err
	}
	for _, t := range source.Sorted(r.tenant.Tools) {
		at := t.At.Into(problems)
		if t.SQL != nil && r.backends.Databases[t.SQL.Database] != nil && unreached["database "+t.SQL.Database] == nil {
			unreached["database "+t.SQL.Database] = checkSQL(ctx, at, t, r.backends.Databases[t.SQL.Database])
		}
		if t.MCP != nil && r.backends.Servers[t.MCP.Server] != nil && unreached["server "+t.MCP.Server] == nil {
			unreached["server "+t.MCP.Server] = checkSchema(ctx, at.Key("mcp"), t.MCP, r.backends.Servers[t.MCP.Server])
		}
	}
	var errs []error
	for name, err := range source.Sorted(unreached) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s's %s: %w", r.tenant.Name, name, err))
		}
	}
	return errors.Join(errs...)
}

func ping(ctx context.Context, db *backend.Database, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return db.PingContext(ctx)
}

func checkSQL(ctx context.Context, at source.Node, t *tool.Tool, db *backend.Database) error {
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	statements := map[string][]sqltext.Statement{"sql": {t.SQL.Read}}
	if t.Writes() {
		statements = map[string][]sqltext.Statement{"sql": t.SQL.Writes, "simulate": {t.SQL.Read}}
	}
	for key, list := range statements {
		for _, s := range list {
			if s.Text == "" { // a Critical tool needs no simulation
				continue
			}
			if err := db.Explain(ctx, s); backend.Refused(err) {
				at.Key(key).Errorf("the database refuses this statement: %v", err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSchema(ctx context.Context, at source.Node, declared *tool.MCP, server *backend.Server) error {
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	switch schema, err := server.Schema(ctx, declared.Tool); {
	case err != nil:
		return err
	case schema == "":
		at.Key("tool").Errorf("the server has no tool %q", declared.Tool)
	case schema != declared.Schema:
		at.Key("schema").Errorf("the tool is disabled until you have reviewed the server's schema for %s; then write `schema: %q`", declared.Tool, schema)
	}
	return nil
}
