package reading

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/postgres"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// Readers holds a service's Reader for each tenant.
type Readers map[string]*Reader

// OpenAll opens every tenant's Reader, and logs the documents that it leaves out. It fails if a secret
// is missing or a role for reading can write. A database that is down is checked when it comes back.
func OpenAll(ctx context.Context, c *config.Config) (Readers, error) {
	var problems source.Problems
	var checks errgroup.Group
	all := Readers{}
	for name, t := range c.Tenants {
		r, err := Open(c, t, &problems)
		all[name] = r
		checks.Go(func() error { return err })
		for database, db := range r.backends.Databases {
			checks.Go(func() error {
				if err := ping(ctx, db, limit.Grace); errors.Is(err, postgres.ErrCanWrite) {
					return fmt.Errorf("%s's database %s: %w", name, database, err)
				}
				return nil
			})
		}
	}
	if err := checks.Wait(); err != nil {
		all.Close()
		return nil, err
	}
	for _, p := range problems {
		slog.Warn("left a document out; `interlock check` says why", "file", p.File)
	}
	return all, nil
}

// Call hands a call to its tenant's Reader.
func (all Readers) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	return all[call.Tenant].Call(ctx, call)
}

// Close closes every Reader.
func (all Readers) Close() {
	for _, r := range all {
		r.Close()
	}
}
