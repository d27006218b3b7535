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
	log, words := serverLog{log: slog.New(slog.DiscardHandler), full: func() { full = true }}, syscall.ENOSPC.Error()
	if log.Errorf(words+": authentication error - User %q: %v", words, errors.New(words)); full {
		t.Error("a client's words stopped the bus")
	}
	if log.Errorf("storing: %v", &fs.PathError{Op: "write", Path: "1.blk", Err: syscall.ENOSPC}); !full {
		t.Error("a failed write went unnoticed")
	}
}
