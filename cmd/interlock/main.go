// Interlock resolves support tickets with real tools, and stays safe when the ticket is hostile.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// An app holds what every subcommand shares.
type app struct {
	dir string
	// as names the user whose key signs.
	as string
	printer
}

func main() {
	a := &app{printer: printer{out: os.Stdout}}
	root := &cobra.Command{
		Use:           "interlock",
		Short:         "Resolve support tickets with real tools, safely",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", ".", "the folder that holds interlock.yaml")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object a line")
	root.AddCommand(
		a.initCommand(), a.checkCommand(), a.keysCommand(), a.busCommand(), a.upCommand(), a.serveCommand(),
		a.runCommand(), a.backtestCommand(), a.approvalsCommand(), a.haltCommand(), a.resumeCommand(), a.statusCommand(), a.auditCommand(),
		a.effectsCommand(), a.toolsCommand(), a.knowledgeCommand(), a.screenCommand(), a.classifyCommand(),
		a.skillsCommand(), a.quarantineCommand(), a.usersCommand(), a.consoleCommand(),
		a.drillCommand(), a.benchCommand(), a.reloadCommand(), a.deadCommand(), a.backupCommand(), a.restoreCommand(), a.eraseCommand(),
	)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, printable(err.Error()))
		os.Exit(1)
	}
}

// group returns a command that only holds others. Unlike cobra's own, it fails on a misspelt one.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// ticketServices returns those that a ticket may need.
func ticketServices(c *settings.Settings) []string {
	if c.Planner != nil {
		return append(slices.Clone(seal.MainPath), seal.Planner)
	}
	return seal.MainPath
}

// withParty runs do with the named key and services, starting those for the occasion if need be.
func withParty(ctx context.Context, c *settings.Settings, key string, services []string, do func(*bus.Client) error) error {
	release, err := fleet.Ensure(ctx, c, key, services...)
	if err != nil {
		return err
	}
	defer release()
	party, err := bus.Join(c.BusOptions(), key)
	if err != nil {
		return err
	}
	defer party.Close()
	return do(party)
}
