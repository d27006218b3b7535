package reading

import (
	"context"
	"log/slog"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// Readers holds a service's Reader for each tenant.
type Readers map[string]*Reader

// OpenAll opens every tenant's Reader, and logs the documents that it leaves out.
func OpenAll(c *config.Config) Readers {
	var problems source.Problems
	all := Readers{}
	for name, t := range c.Tenants {
		all[name] = Open(c, t, &problems)
	}
	for _, p := range problems {
		slog.Warn("left a document out; `interlock check` says why", "file", p.File)
	}
	return all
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
