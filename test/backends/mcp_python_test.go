//go:build pythonsdk

package backends

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// TestPythonSDKResults needs what `make python-sdk` installs.
func TestPythonSDKResults(t *testing.T) {
	t.Parallel()
	dir, err := filepath.Abs("python")
	harness.Check(t, err)
	testMCPResults(t, fmt.Sprintf("command: [%q, %q]", dir+"/.venv/bin/python", dir+"/server.py"))
}
