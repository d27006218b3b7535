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
func (c *Client) Check(ctx context.Context, problems *yamlfile.Problems) error {
	// unreached holds the errors by "database NAME" or "server NAME". After its first error, a back end is not asked again.
	unreached := map[string]error{}
	for name, db := range c.backends.Databases {
		unreached["database "+name] = c.checkDatabase(ctx, name, db, problems)
	}
	for _, t := range yamlfile.Sorted(c.options.Tools) {
		at := t.At.Into(problems)
		if t.SQL != nil {
			label := "database " + t.SQL.Database
			if db := c.backends.Databases[t.SQL.Database]; db != nil && unreached[label] == nil {
				unreached[label] = checkSQL(ctx, at, t, db)
			}
		}
		if t.MCP != nil {
			label := "server " + t.MCP.Server
			if server := c.backends.Servers[t.MCP.Server]; server != nil && unreached[label] == nil {
				unreached[label] = checkSchema(ctx, at.Key("mcp"), t.MCP, server)
			}
		}
	}
	var errs []error
	for label, err := range yamlfile.Sorted(unreached) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s's %s: %w", c.options.Backends.Tenant, label, err))
		}
	}
	return errors.Join(errs...)
}

// checkDatabase returns why a database can't be used. If the configuration is at fault, it also records a problem:
// a PostgreSQL server may merely be down, but not so an SQLite file, or a role for reading that can write.
func (c *Client) checkDatabase(ctx context.Context, name string, db *backend.Database, problems *yamlfile.Problems) error {
	err := ping(ctx, db, limit.ToolTimeout)
	if err == nil {
		return nil
	}
	if declared := c.options.Backends.Databases[name]; declared.SQLite != "" {
		_, statErr := os.Stat(c.options.Backends.SQLitePath(declared))
		err = cmp.Or(statErr, err) // unlike SQLite's error, this one names the missing file
	}
	if !db.IsPostgres || errors.Is(err, sqldb.ErrCanWrite) {
		problems.File(c.options.DeclaredIn).Errorf("database %s: %v", name, err)
	}
	return err
}

// CheckRoles fails if a role for reading can write. A database that is down is checked when it comes back.
func (c *Client) CheckRoles(ctx context.Context) error {
	var checks errgroup.Group
	for name, db := range c.backends.Databases {
		checks.Go(func() error {
			if err := ping(ctx, db, limit.Grace); errors.Is(err, sqldb.ErrCanWrite) {
				return fmt.Errorf("%s's database %s: %w", c.options.Backends.Tenant, name, err)
			}
			return nil
		})
	}
	return checks.Wait()
}

func ping(ctx context.Context, db *backend.Database, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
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
		for _, statement := range list {
			if statement.Text == "" { // a Critical tool needs no simulation
				continue
			}
			err := db.Explain(ctx, statement)
			if sqldb.Refused(err) {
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
	schema, err := server.Schema(ctx, declared.Tool)
	if err != nil {
		return err
	}
	switch {
	case schema == "":
		at.Key("tool").Errorf("the server has no tool %q", declared.Tool)
	case schema != declared.Schema:
		at.Key("schema").Errorf("the tool is disabled until you have reviewed the server's schema for %s; then write `schema: %q`",
			declared.Tool, schema)
	}
	return nil
}
