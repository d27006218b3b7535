// Package connections says how to reach the systems that a compiled tenant names: its back ends and its documents.
package connections

import (
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Backends returns the options for a tenant's databases, APIs and MCP servers.
func Backends(c *compiled.Folder, t *compiled.Tenant) backend.Options {
	return backend.Options{Tenant: t.Name, Backends: t.Backends, Dir: c.Dir, LenientMCP: c.Format == settings.FirstFormat}
}

// Documents returns the options for a tenant's knowledge and past tickets.
func Documents(s *settings.Settings, tenant string) store.Options {
	return store.Options{Tenant: tenant, Dir: s.Dir, Path: settings.TenantPath(tenant), Qdrant: (*store.Qdrant)(s.Knowledge.Qdrant)}
}
