package settings

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// TenantPath returns a tenant's own folder, from the operator's.
func TenantPath(name string) string { return "tenants/" + name }

// HasTenant reports whether the folder has a tenant of that name.
func (s *Settings) HasTenant(name string) bool { return slices.Contains(s.TenantNames, name) }

// TenantChoices lists the tenants, for a message that says what would have been right.
func (s *Settings) TenantChoices() string { return cmp.Or(strings.Join(s.TenantNames, ", "), "none") }

// plainName is what a tenant or user may be called. Those names go into subjects, stream names and file names.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const plainNameRule = "may hold only lower-case letters, digits, - and _"

func tenantNames(folder yamlfile.Folder) (names []string) {
	entries, err := fs.ReadDir(folder.Files, "tenants")
	folder.Problems.File("tenants").Check(err)
	for _, entry := range entries {
		name := entry.Name()
		if info, err := fs.Stat(folder.Files, TenantPath(name)); err != nil || !info.IsDir() || name[0] == '.' {
			continue
		}
		if !plainName.MatchString(name) || name == "interlock" {
			folder.Problems.File(TenantPath(name)).Errorf("a tenant's name %s, and can't be \"interlock\"", plainNameRule)
			continue
		}
		names = append(names, name)
	}
	return names
}
