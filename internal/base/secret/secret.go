// Package secret reads secrets, and creates the files that hold them.
// Configuration names a secret by a reference (Ref), such as env:STRIPE_KEY, and never holds the secret itself.
package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Ref says where a secret is: "env:NAME", or "file:PATH", which may be relative to the operator's folder.
// Only the service that needs a secret resolves its reference.
type Ref string

// Check reports whether the reference is well formed. The error never quotes the reference, which may be a pasted secret.
func (r Ref) Check() error {
	kind, name, _ := strings.Cut(string(r), ":")
	if name == "" || (kind != "env" && kind != "file") {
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
	text = strings.TrimSpace(text)
	if text == "" {
		return "", fmt.Errorf("the secret %s is empty or not set", r)
	}
	return text, nil
}

// Create writes a file that only its owner can read. If the file exists, Create leaves it as it is.
func Create(path string, content []byte) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, fmt.Errorf("creating the folder of a secret: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("creating a secret: %w", err)
	}
	_, writeErr := file.Write(content)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return true, fmt.Errorf("writing a secret: %w", err)
	}
	return true, nil
}
