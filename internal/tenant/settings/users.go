package settings

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// A Role is what a user may do for one tenant. Each includes those before it.
type Role string

// The roles.
const (
	// Viewer reads.
	Viewer Role = "viewer"
	// Supervisor decides approvals, releases and settlements, controls learned skills and tries tickets.
	Supervisor Role = "supervisor"
	// Operator halts and resumes.
	Operator Role = "operator"
)

var roles = []Role{Viewer, Supervisor, Operator}

// Includes reports whether the role has another's rights. Anything that is not a role has none.
func (r Role) Includes(needed Role) bool {
	rank := slices.Index(roles, needed)
	return rank >= 0 && slices.Index(roles, r) >= rank
}

// A User is a person with a key of their own.
type User struct {
	// Roles is keyed by tenant.
	Roles map[string]Role `yaml:"roles"`
	// Subject is who the user is to the OIDC provider. Without it, an Email that the provider has verified decides.
	Subject string `yaml:"subject"`
	Email   string `yaml:"email"`
}

// Users holds each user by name.
type Users map[string]User

// May reports whether a user has at least a role for a tenant.
func (u Users) May(name string, needed Role, tenant string) bool {
	return u[name].Roles[tenant].Includes(needed)
}

// Tenants returns, in order, the tenants for which a user has at least a role.
func (u Users) Tenants(name string, needed Role) (tenants []string) {
	for tenant, role := range yamlfile.Sorted(u[name].Roles) {
		if role.Includes(needed) {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}

// MayHalt reports whether a user operates any tenant. That is enough to halt them all, since a needless halt does no harm.
func (s *Settings) MayHalt(name string) bool { return len(s.Users.Tenants(name, Operator)) > 0 }

// MayResume reports whether a user operates every tenant that a halt stops: haltedTenant or, if that is empty, all.
func (s *Settings) MayResume(name, haltedTenant string) bool {
	if haltedTenant != "" {
		return s.Users.May(name, Operator, haltedTenant)
	}
	for _, tenant := range s.TenantNames {
		if !s.Users.May(name, Operator, tenant) {
			return false
		}
	}
	return s.MayHalt(name)
}

func (s *Settings) checkUsers(all yamlfile.Node) {
	type identity struct{ key, value string }
	claimedBy := map[identity]string{}
	for name, user := range yamlfile.Sorted(s.Users) {
		at := all.Key(name)
		if !plainName.MatchString(name) {
			at.Errorf("a user's name %s", plainNameRule)
		}
		for tenant, role := range user.Roles {
			if !s.HasTenant(tenant) {
				at.Key("roles").Key(tenant).Errorf("unknown tenant %q; tenants/ has %s", tenant, s.TenantChoices())
			} else if !slices.Contains(roles, role) {
				at.Key("roles").Key(tenant).Errorf("a role is viewer, supervisor or operator")
			}
		}
		for _, id := range []identity{{"subject", user.Subject}, {"email", strings.ToLower(user.Email)}} {
			if other := claimedBy[id]; other != "" && id.value != "" {
				at.Key(id.key).Errorf("%s has the same %s, so a sign-in could be either", other, id.key)
			}
			claimedBy[id] = name
		}
	}
}
