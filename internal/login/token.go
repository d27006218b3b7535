// Package login makes and checks what signs a user in to the console: a lasting token, or a link for one use.
package login

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/secret"
)

const tokenPrefix = "ilk_"

func digestPath(c *config.Config, user string) string {
	return c.Path("secrets/tokens/" + user + ".digest")
}

// A Digest is all that is kept of a token. A token has 128 random bits, so a slow hash would add nothing.
type Digest string

// DigestOf starts with the version of its format.
func DigestOf(token string) Digest {
	return Digest(fmt.Sprintf("v1:sha256:%x", sha256.Sum256([]byte(token))))
}

// NewToken replaces a user's token. Nothing can show it again.
func NewToken(c *config.Config, user string) (string, error) {
	if err := Revoke(c, user); err != nil {
		return "", err
	}
	token := tokenPrefix + rand.Text()
	created, err := secret.Create(digestPath(c, user), []byte(DigestOf(token)+"\n"))
	if err == nil && !created {
		err = fmt.Errorf("another command has just given %s a token", user)
	}
	return token, err
}

// Revoke removes a user's token, if there is one.
func Revoke(c *config.Config, user string) error {
	if err := os.Remove(digestPath(c, user)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// HasToken reports whether a user has any token.
func HasToken(c *config.Config, user string) bool {
	_, err := os.Stat(digestPath(c, user))
	return err == nil
}

// Holds reports whether a user's present token has the digest. It reads the file each time, so a revocation needs no restart.
func Holds(c *config.Config, user string, d Digest) bool {
	stored, err := os.ReadFile(digestPath(c, user))
	return err == nil && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(string(stored))), []byte(d)) == 1
}

// Holder returns the one user whose token has the digest.
func Holder(c *config.Config, d Digest) (user string, ok bool) {
	holders := 0
	for name := range c.Users {
		if Holds(c, name, d) {
			user, holders = name, holders+1
		}
	}
	return user, holders == 1
}
