package readonly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/sqltext"
	"github.com/interlock/interlock/internal/rules/tool"
)

// Check compares the tenant's tools with their back ends, and calls none of them: databases compile
// the statements, and MCP servers show their schemas. Its error names what it couldn't reach.
func (r *Client) Check(ctx context.Context, problems *yamlfile.Problems) error {
	unreached := map[string]error{}
	for name, db := range r.backends.Databases {
		err := ping(ctx, db, limit.ToolTimeout)
		if declared := r.options.Backends.Databases[name]; declared.SQLite != "" && err != nil {
			_, missing := os.Stat(r.options.Backends.SQLitePath(declared))
			err = cmp.Or(missing, err)
		}
		if err != nil && (!db.IsPostgres || errors.Is(err, sqldb.ErrCanWrite)) {
			problems.File(r.options.DeclaredIn).Errorf("database %s: %v", name, err)
		}
		unreached["database "+name] = err
	}
	for _, t := range yamlfile.Sorted(r.options.Tools) {
		at := t.At.Into(problems)
		if t.SQL != nil && r.backends.Databases[t.SQL.Database] != nil && unreached["database "+t.SQL.Database] == nil {
			unreached["database "+t.SQL.Database] = checkSQL(ctx, at, t, r.backends.Databases[t.SQL.Database])
		}
		if t.MCP != nil && r.backends.Servers[t.MCP.Server] != nil && unreached["server "+t.MCP.Server] == nil {
			unreached["server "+t.MCP.Server] = checkSchema(ctx, at.Key("mcp"), t.MCP, r.backends.Servers[t.MCP.Server])
		}
	}
	var errs []error
	for name, err := range yamlfile.Sorted(unreached) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s's %s: %w", r.options.Backends.Tenant, name, err))
		}
	}
	return errors.Join(errs...)
}

// CheckRoles fails if a role for reading can write. A database that is down is checked when it comes back.
func (r *Client) CheckRoles(ctx context.Context) error {
	var checks errgroup.Group
	for name, db := range r.backends.Databases {
		checks.Go(func() error {
			if err := ping(ctx, db, limit.Grace); errors.Is(err, sqldb.ErrCanWrite) {
				return fmt.Errorf("%s's database %s: %w", r.options.Backends.Tenant, name, err)
			}
			return nil
		})
	}
	return checks.Wait()
}

func ping(ctx context.Context, db *backend.Database, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return db.PingContext(ctx)
}

func checkSQL(ctx context.Context, at yamlfile.Node, t *tool.Tool, db *backend.Database) error {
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
			if err := db.Explain(ctx, s); sqldb.Refused(err) {
				at.Key(key).Errorf("the database refuses this statement: %v", err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSchema(ctx context.Context, at yamlfile.Node, declared *tool.MCP, server *backend.Server) error {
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
