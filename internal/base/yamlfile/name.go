package yamlfile

import (
	"regexp"
)

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// CheckName records a problem unless name can serve in expressions, SQL and bus subjects alike.
func (n Node) CheckName(what, name string) bool {
	ok := identifier.MatchString(name)
	if !ok {
		n.Errorf("%s %q must start with a lower-case letter and hold only those, digits and _", what, name)
	}
	return ok
}
