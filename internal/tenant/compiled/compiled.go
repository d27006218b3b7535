// Package compiled holds an operator's folder as the services use it. Package compiler makes it from the files.
package compiled

import "github.com/interlock/interlock/internal/tenant/settings"

// A Folder is the settings, and each tenant by name.
type Folder struct {
	*settings.Settings
	Tenants map[string]*Tenant
}
