package halt

import (
	"regexp"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// A Scope is what a halt stops, in the form of its subject.
type Scope string

// Everything is the scope of the global halt.
const Everything Scope = bus.Halt

// ScopeOf returns the scope for a tenant, a tool, or one tenant's tool. With neither, it is Everything.
func ScopeOf(tenant, tool string) Scope {
	s := Everything
	if tenant != "" {
		s += Scope(".tenant." + tenant)
	}
	if tool != "" {
		s += Scope(".tool." + tool)
	}
	return s
}

var narrow = regexp.MustCompile(`^interlock\.halt(?:\.tenant\.([^.]+))?(?:\.tool\.([^.]+))?$`)

// Names is the inverse of ScopeOf. A malformed subject names nothing, and so stops everything.
func (s Scope) Names() (tenant, tool string) {
	if m := narrow.FindStringSubmatch(string(s)); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

// canonical returns Everything for a malformed scope, and any other unchanged.
func (s Scope) canonical() Scope { return ScopeOf(s.Names()) }

func (s Scope) String() string {
	switch tenant, tool := s.Names(); {
	case tool == "" && tenant == "":
		return "everything"
	case tool == "":
		return "the tenant " + tenant
	case tenant == "":
		return "the tool " + tool
	default:
		return tenant + "'s tool " + tool
	}
}
