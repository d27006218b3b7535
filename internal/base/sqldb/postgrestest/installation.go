//go:build postgres

package postgrestest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// An Installation is PostgreSQL's programs and a folder, for a test that must stop and start a server, and so can't share one.
type Installation struct {
	// Dir is empty at first, and belongs to the user who runs the programs.
	Dir string
	bin string
}

// Install finds the programs and makes the folder. It fails the test if PostgreSQL is not installed.
func Install(t testing.TB) Installation {
	t.Helper()
	bin, err := findBinaries()
	if err != nil {
		t.Fatal(err)
	}
	dir, err := makeServerDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return Installation{dir, bin}
}

// Command returns one of PostgreSQL's programs, to run in Dir.
func (i Installation) Command(program string, args ...string) *exec.Cmd {
	return command(i.Dir, filepath.Join(i.bin, program), args...)
}
