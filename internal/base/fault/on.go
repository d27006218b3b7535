//go:build faults

package fault

import (
	"net/url"
	"os"
	"path/filepath"
)

// Point kills the process if it is the one to remove the file MOMENT.TICKET from the folder INTERLOCK_FAULTS.
func Point(moment, ticket string) {
	if dir := os.Getenv("INTERLOCK_FAULTS"); dir != "" && os.Remove(filepath.Join(dir, moment+"."+url.PathEscape(ticket))) == nil {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
}
