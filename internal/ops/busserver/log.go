package busserver

import (
	"fmt"
	"log/slog"
	"slices"
)

// serverLog passes nats-server's errors on to slog, and watches them for a failed start and a full disk.
type serverLog struct {
	log *slog.Logger
	// fatal gets the first fatal message.
	fatal      chan string
	onDiskFull func()
}

func (l serverLog) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	select {
	case l.fatal <- fmt.Sprintf(format, args...):
	default:
	}
}

func (l serverLog) Errorf(format string, args ...any) {
	l.log.Error(fmt.Sprintf(format, args...))
	if slices.ContainsFunc(args, isDiskFull) {
		l.onDiskFull()
	}
}

// Warnf logs at the debug level. nats-server warns about unhashed passwords, but the ones here are random.
func (l serverLog) Warnf(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}
