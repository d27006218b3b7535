package yamlfile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Version returns a digest of decoded specs, so a file's comments and layout don't change it.
//
// A plan runs only if the versions of its skill and policy are unchanged. The digest is of the specs' JSON, so renaming or
// reordering a spec's Go fields voids every approval that waits across the upgrade. So does adding a field without `omitempty`.
func Version(specs ...any) string {
	text, err := json.Marshal(specs)
	if err != nil {
		panic(err) // specs are plain data
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}
