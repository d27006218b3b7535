//go:build faults

package fault

import (
	"os"
	"path/filepath"
)

// Point kills the process if it is the one to remove a file of that name from the folder INTERLOCK_FAULTS.
func Point(name string) {
	if dir := os.Getenv("INTERLOCK_FAULTS"); dir != "" && os.Remove(filepath.Join(dir, name)) == nil {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
}
