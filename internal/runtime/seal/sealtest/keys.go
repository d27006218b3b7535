// Package sealtest makes keys for tests.
package sealtest

import (
	"testing"

	"github.com/interlock/interlock/internal/runtime/seal"
)

// Keys creates a key for each name in an operator's folder.
func Keys(t testing.TB, dir string, names ...string) (map[string]*seal.Signer, *seal.Keyring) {
	t.Helper()
	signers := map[string]*seal.Signer{}
	for _, name := range names {
		if _, err := seal.CreateKey(dir, name); err != nil {
			t.Fatal(err)
		}
		signer, err := seal.LoadSigner(dir, name)
		if err != nil {
			t.Fatal(err)
		}
		signers[name] = signer
	}
	keys, err := seal.LoadKeyring(dir)
	if err != nil {
		t.Fatal(err)
	}
	return signers, keys
}
