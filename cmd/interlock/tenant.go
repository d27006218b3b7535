package main

import (
	"fmt"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
)

// loadTenant compiles a folder, and returns it with the tenant that --tenant names.
// The name may be empty if the folder has only one tenant.
func loadTenant(dir, name string) (*compiled.Folder, *compiled.Tenant, error) {
	folder, err := compiler.Load(dir)
	if err != nil {
		return nil, nil, err
	}
	useOnlyTenant := name == "" && len(folder.Tenants) == 1
	for _, tenant := range folder.Tenants {
		if tenant.Name == name || useOnlyTenant {
			return folder, tenant, nil
		}
	}
	if name == "" {
		return nil, nil, fmt.Errorf("choose a tenant with --tenant: %s", yamlfile.Choices(folder.Tenants))
	}
	return nil, nil, fmt.Errorf("unknown tenant %q; this folder has %s", name, yamlfile.Choices(folder.Tenants))
}
