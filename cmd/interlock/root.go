package main

import (
	"os"

	"github.com/spf13/cobra"
)

// An app holds what every subcommand shares.
type app struct {
	// dir is the operator's folder, from --dir.
	dir string
	// as is the user whose key signs, from --as. It is empty if the flag was not given.
	as string
	printer
}

// A runFunc is the body of a cobra command.
type runFunc = func(cmd *cobra.Command, args []string) error

func rootCommand() *cobra.Command {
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

	// Setting a folder up.
	root.AddCommand(a.initCommand(), a.checkCommand(), a.keysCommand(), a.usersCommand(), a.busCommand())
	// Building skills and trying them out.
	root.AddCommand(a.toolsCommand(), a.skillsCommand(), a.knowledgeCommand(), a.screenCommand(), a.classifyCommand())
	root.AddCommand(a.runCommand(), a.backtestCommand(), a.drillCommand(), a.benchCommand())
	// Running the services.
	root.AddCommand(a.upCommand(), a.serveCommand(), a.reloadCommand(), a.statusCommand(), a.haltCommand(), a.resumeCommand())
	// Supervising tickets.
	root.AddCommand(a.consoleCommand(), a.approvalsCommand(), a.effectsCommand(), a.quarantineCommand(), a.auditCommand())
	// Looking after the data.
	root.AddCommand(a.deadCommand(), a.backupCommand(), a.restoreCommand(), a.eraseCommand())
	return root
}

// group returns a command that only holds subcommands. It fails on a misspelt one, where cobra would print help and exit 0.
func group(name, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(subcommands...)
	return cmd
}
