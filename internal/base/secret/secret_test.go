package secret_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/secret"
)

func TestResolve(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TEST_TOKEN", " from-env\n")
	path := filepath.Join(dir, "secrets", "token")
	for i, content := range []string{"from-file\r\n", "never written"} {
		if created, err := secret.Create(path, []byte(content)); err != nil || created != (i == 0) {
			t.Fatalf("Create %d: got %t, %v", i, created, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("others can read the file: %v, %v", info, err)
	}
	for ref, want := range map[secret.Ref]string{
		"env:TEST_TOKEN": "from-env", "file:secrets/token": "from-file", secret.Ref("file:" + path): "from-file",
		"env:TEST_UNSET": "", "file:missing": "", "vault:TEST_TOKEN": "", "hunter2": "",
	} {
		got, err := ref.Resolve(dir)
		if got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %q, %v, want %q", ref, got, err, want)
		}
	}
}
