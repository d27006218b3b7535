package seal

import (
	"crypto/ed25519"
	"crypto/x509"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Keyring holds the public keys that are trusted.
type Keyring struct {
	dir     string
	byID    atomic.Pointer[map[string]publicKey]
	reading sync.Mutex
}

type publicKey struct {
	name   string
	public ed25519.PublicKey
}

// LoadKeyring reads every public key in the operator's folder.
func LoadKeyring(dir string) (*Keyring, error) {
	k := &Keyring{dir: dir}
	return k, k.read()
}

func (k *Keyring) read() error {
	k.reading.Lock()
	defer k.reading.Unlock()
	files, _ := fs.Glob(os.DirFS(k.dir), "keys/*.pub") // the pattern is well formed
	if len(files) == 0 {
		return fmt.Errorf("there are no keys in %s; create them with `interlock keys`", filepath.Join(k.dir, "keys"))
	}
	byID := map[string]publicKey{}
	for _, file := range files {
		public, err := readKey[ed25519.PublicKey](filepath.Join(k.dir, file), x509.ParsePKIXPublicKey)
		if err != nil {
			return fmt.Errorf("reading the public keys: %w", err)
		}
		name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".pub"), retired)
		byID[keyID(name, public)] = publicKey{name, public}
	}
	k.byID.Store(&byID)
	return nil
}

// find reads the folder again for a key that it doesn't know, so that one service can take a new key before the others restart.
func (k *Keyring) find(id string) (publicKey, bool) {
	key, known := (*k.byID.Load())[id]
	if !known && k.read() == nil {
		key, known = (*k.byID.Load())[id]
	}
	return key, known
}

// IDs returns the ids of a name's present and retired keys, sorted.
func (k *Keyring) IDs(name string) (ids []string) {
	for id, key := range *k.byID.Load() {
		if key.name == name {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Trusts reports whether the keyring has the public half of a signer's key.
func (k *Keyring) Trusts(s *Signer) bool {
	_, known := k.find(s.id)
	return known
}
