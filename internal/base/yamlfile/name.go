package yamlfile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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

// Version names the meaning of decoded specifications: comments and layout don't change it.
// A field added to a specification must be `omitempty`, or an upgrade voids waiting approvals.
func Version(specs ...any) string {
	text, err := json.Marshal(specs)
	if err != nil {
		panic(err) // specifications are plain data
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}
