package seal

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/interlock/interlock/internal/base/secret"
)

func privatePath(dir, name string) string { return filepath.Join(dir, "secrets", "keys", name+".key") }
func publicPath(dir, name string) string  { return filepath.Join(dir, "keys", name+".pub") }

func keyID(name string, public ed25519.PublicKey) string {
	sum := sha256.Sum256(public)
	return fmt.Sprintf("%s:%x", name, sum[:8])
}

// CreateKey gives a name a key pair in the operator's folder, unless its public key is there already.
func CreateKey(dir, name string) (created bool, err error) {
	if _, err := os.Stat(publicPath(dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, private, _ := ed25519.GenerateKey(nil)      // the system's source of randomness never fails
	der, _ := x509.MarshalPKCS8PrivateKey(private) // an Ed25519 key always encodes
	if _, err := secret.Create(privatePath(dir, name), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})); err != nil {
		return false, fmt.Errorf("writing %s's private key: %w", name, err)
	}
	signer, err := LoadSigner(dir, name) // read it back, since Create keeps a key that an earlier run left
	if err != nil {
		return false, err
	}
	if err := writePublicKey(publicPath(dir, name), signer); err != nil {
		return false, fmt.Errorf("writing %s's public key: %w", name, err)
	}
	return true, nil
}

func writePublicKey(path string, signer *Signer) error {
	der, _ := x509.MarshalPKIXPublicKey(signer.key.Public()) // an Ed25519 key always encodes
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), 0o644)
}

// retired separates the owner's name from the key's hash in the file name of a retired public key: risk@1a2b….pub.
const retired = "@"

// RotateKey gives a name a new key pair. What the old key signed stays valid until retiredFile is deleted.
func RotateKey(dir, name string) (retiredFile string, err error) {
	public, err := readKey[ed25519.PublicKey](publicPath(dir, name), x509.ParsePKIXPublicKey)
	if err != nil {
		return "", fmt.Errorf("reading %s's public key: %w", name, err)
	}
	retiredFile = publicPath(dir, strings.Replace(keyID(name, public), ":", retired, 1))
	if err := os.Rename(publicPath(dir, name), retiredFile); err != nil {
		return "", fmt.Errorf("retiring %s's public key: %w", name, err)
	}
	if err := os.Remove(privatePath(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("deleting %s's old private key: %w", name, err)
	}
	_, err = CreateKey(dir, name)
	return retiredFile, err
}

// RestoreAdvice tells the operator what to do about a part of a backup that failed to verify.
func RestoreAdvice(err error) string {
	unknown, ok := errors.AsType[unknownKeyError](err)
	if !ok {
		return "bring the folder's keys/ as they were when it was taken"
	}
	return fmt.Sprintf("the backup needs the public key %q: put %q back, or the folder's keys/ as they were when it was taken, and restore again",
		unknown.id, "keys/"+strings.Replace(unknown.id, ":", retired, 1)+".pub")
}

// LoadSigner reads the private key of a service, of ops or of a User.
func LoadSigner(dir, name string) (*Signer, error) {
	key, err := readKey[ed25519.PrivateKey](privatePath(dir, name), x509.ParsePKCS8PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("%w; bring %s's key to this folder, or create one with `interlock keys`", err, name)
	}
	return &Signer{id: keyID(name, key.Public().(ed25519.PublicKey)), key: key}, nil
}

func readKey[K any](path string, parse func([]byte) (any, error)) (key K, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return key, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := parse(block.Bytes)
		if key, ok := parsed.(K); ok {
			return key, nil
		}
	}
	return key, fmt.Errorf("%s is not an Ed25519 key in PEM", path)
}
