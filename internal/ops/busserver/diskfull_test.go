package busserver

import (
	"errors"
	"io/fs"
	"log/slog"
	"syscall"
	"testing"
)

func TestOnlyTheSystemSaysThatTheDiskIsFull(t *testing.T) {
	full := false
	log := serverLog{log: slog.New(slog.DiscardHandler), onDiskFull: func() { full = true }}
	words := syscall.ENOSPC.Error()

	log.Errorf(words+": authentication error - User %q: %v", words, errors.New(words))
	if full {
		t.Error("a client's words stopped the bus")
	}
	log.Errorf("storing: %v", &fs.PathError{Op: "write", Path: "1.blk", Err: syscall.ENOSPC})
	if !full {
		t.Error("a failed write went unnoticed")
	}
}
