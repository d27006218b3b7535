package bus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Options says where a folder's bus is, and which streams it should have.
type Options struct {
	// Dir is the operator's folder, which holds the passwords and keys.
	Dir string
	// URL is empty for the embedded bus.
	URL string
	TLS TLS
	// Plaintext allows a bus beyond loopback to go without TLS.
	Plaintext bool

	// Replicas is the number of copies of each stream.
	Replicas int
	// IntakeBytes is each tenant's backlog at which publishers are refused.
	IntakeBytes int64
	// Tenants are in the order of their names.
	Tenants []string
}

// TLS holds the absolute paths of PEM files.
type TLS struct{ CA, Cert, Key string }

// URLFile tells the folder's other processes where the embedded bus listens.
const URLFile = "data/bus.url"

// Address returns where the folder's bus is.
func Address(o Options) (string, error) {
	if o.URL != "" {
		return o.URL, nil
	}
	text, err := os.ReadFile(filepath.Join(o.Dir, URLFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the embedded bus's address: %w", err)
	}
	if len(text) == 0 {
		return "", ErrNotRunning
	}
	return strings.TrimSpace(string(text)), nil
}
