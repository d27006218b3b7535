// Package compiler reads each tenant's files, checks them against each other, and returns a compiled.Folder.
// Mistakes come back together, as yamlfile.Problems, beside what could be read.
package compiler

import (
	"os"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Load compiles the whole folder.
func Load(dir string) (*compiled.Folder, error) { return load(dir, loader.tenant) }

// LoadBasics reads interlock.yaml and each tenant.yaml, which is enough to take tickets and hand them to people.
// The tenants have no tools, skills or policy.
func LoadBasics(dir string) (*compiled.Folder, error) {
	return load(dir, func(l loader, t *compiled.Tenant) { l.basics(t) })
}

// LoadNames reads only the settings, which is enough to keep the audit log. The tenants have nothing but their names.
func LoadNames(dir string) (*compiled.Folder, error) {
	return load(dir, func(loader, *compiled.Tenant) {})
}

type loader struct {
	yamlfile.Folder
	// format is that of the folder.
	format int
}

func load(dir string, fill func(loader, *compiled.Tenant)) (*compiled.Folder, error) {
	var problems yamlfile.Problems
	s, err := settings.Read(dir, &problems)
	if err != nil {
		return nil, err
	}
	l := loader{yamlfile.Folder{Files: os.DirFS(s.Dir), Problems: &problems}, s.Format}
	folder := &compiled.Folder{Settings: s, Tenants: map[string]*compiled.Tenant{}}
	for _, name := range s.TenantNames {
		t := &compiled.Tenant{Rulebook: rulebook.Rulebook{Name: name}}
		fill(l, t)
		folder.Tenants[name] = t
	}
	return folder, problems.Err()
}
