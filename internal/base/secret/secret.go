// Package secret resolves references to secrets, and creates the files that hold them.
package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Ref says where a secret is: "env:NAME", or "file:PATH" from the operator's folder.
// Configuration holds only references, and only the service that needs one resolves it.
type Ref string

// Check reports whether the reference is well formed. It never repeats it, as it may be a pasted secret.
func (r Ref) Check() error {
	if kind, name, _ := strings.Cut(string(r), ":"); name == "" || kind != "env" && kind != "file" {
		return errors.New("secrets don't belong in configuration; write env:NAME or file:PATH")
	}
	return nil
}

// Resolve returns the secret, without the space around it.
func (r Ref) Resolve(dir string) (string, error) {
	if err := r.Check(); err != nil {
		return "", err
	}
	kind, name, _ := strings.Cut(string(r), ":")
	text := os.Getenv(name)
	if kind == "file" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return "", fmt.Errorf("reading a secret: %w", err)
		}
		text = string(content)
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", fmt.Errorf("the secret %s is empty or not set", r)
	}
	return text, nil
}

// Create writes a file that only its owner can read. It leaves one that exists as it is.
func Create(path string, content []byte) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = f.Write(content)
	return true, errors.Join(err, f.Close())
}
