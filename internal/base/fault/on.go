//go:build faults

package fault

import (
	"net/url"
	"os"
	"path/filepath"
)

// Point kills the process if the folder named by INTERLOCK_FAULTS has a file MOMENT.TICKET.
// It removes the file first, so that only one process dies, and only once.
func Point(moment, ticket string) {
	dir := os.Getenv("INTERLOCK_FAULTS")
	if dir == "" {
		return
	}
	if err := os.Remove(filepath.Join(dir, moment+"."+url.PathEscape(ticket))); err != nil {
		return
	}
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	select {} // the caller must not go on while the signal is on its way
}
