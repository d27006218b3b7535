package connections

import (
	"context"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/readonly"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// OpenReadOnly is readonly.Open for a tenant of the folder.
func OpenReadOnly(c *compiled.Folder, t *compiled.Tenant, problems *yamlfile.Problems) (*readonly.Client, error) {
	return readonly.Open(readonly.Options{
		Tools: t.Tools, Backends: Backends(c, t), Documents: Documents(c.Settings, t.Name), DeclaredIn: t.Path() + "/tenant.yaml",
	}, problems)
}

// ReadOnly holds a service's Client for each tenant.
type ReadOnly map[string]*readonly.Client

// OpenAllReadOnly opens every tenant's Client, and logs the documents that it leaves out. It fails if a secret
// is missing or a role for reading can write. A database that is down is checked when it comes back.
func OpenAllReadOnly(ctx context.Context, c *compiled.Folder) (ReadOnly, error) {
	var problems yamlfile.Problems
	var checks errgroup.Group
	all := ReadOnly{}
	for name, t := range c.Tenants {
		r, err := OpenReadOnly(c, t, &problems)
		all[name] = r
		checks.Go(func() error { return err })
		checks.Go(func() error { return r.CheckRoles(ctx) })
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

// Call hands a call to its tenant's Client.
func (all ReadOnly) Call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	return all[call.Tenant].Call(ctx, call)
}

// Close closes every Client.
func (all ReadOnly) Close() {
	for _, r := range all {
		r.Close()
	}
}
