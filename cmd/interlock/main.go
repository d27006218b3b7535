// Interlock resolves support tickets with real tools, and stays safe when the ticket is hostile.
//
// This package holds only flags and printing. Each subcommand has a file with its name, and root.go lists them all.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // stop catching signals after the first, so that a second one kills the process
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, printable(err.Error()))
		os.Exit(1)
	}
}
