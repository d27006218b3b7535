// Package login makes and checks what signs a user in to the console: a lasting token, or a link for one use.
package login

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/interlock/interlock/internal/base/secret"
)

const tokenPrefix = "ilk_"

func digestPath(dir, user string) string {
	return filepath.Join(dir, "secrets/tokens/"+user+".digest")
}

// A Digest is all that is kept of a token. A token has 128 random bits, so a slow hash would add nothing.
type Digest string

// DigestOf hashes a token. The result starts with the version of its format.
func DigestOf(token string) Digest {
	return Digest(fmt.Sprintf("v1:sha256:%x", sha256.Sum256([]byte(token))))
}

// NewToken replaces a user's token. Only its digest is stored, so it can't be shown again.
func NewToken(dir, user string) (string, error) {
	if err := Revoke(dir, user); err != nil {
		return "", err
	}
	token := tokenPrefix + rand.Text()
	created, err := secret.Create(digestPath(dir, user), []byte(DigestOf(token)+"\n"))
	if err != nil {
		return "", fmt.Errorf("storing the digest of %s's token: %w", user, err)
	}
	if !created {
		return "", fmt.Errorf("another command has just given %s a token", user)
	}
	return token, nil
}

// Revoke removes a user's token, if there is one.
func Revoke(dir, user string) error {
	if err := os.Remove(digestPath(dir, user)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("revoking %s's token: %w", user, err)
	}
	return nil
}

// HasToken reports whether a user has any token.
func HasToken(dir, user string) bool {
	_, err := os.Stat(digestPath(dir, user))
	return err == nil
}

// Holds reports whether a user's present token has the digest. It reads the file each time, so a revocation needs no restart.
func Holds(dir, user string, d Digest) bool {
	stored, err := os.ReadFile(digestPath(dir, user))
	return err == nil && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(string(stored))), []byte(d)) == 1
}

// Holder returns the one user whose token has the digest.
func Holder(dir string, users iter.Seq[string], d Digest) (user string, ok bool) {
	holders := 0
	for name := range users {
		if Holds(dir, name, d) {
			user = name
			holders++
		}
	}
	return user, holders == 1
}
