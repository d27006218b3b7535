package main

import (
	"fmt"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) consoleCommand() *cobra.Command {
	var open bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs you in to the running console, once",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.console(open) },
	}
	cmd.Flags().BoolVar(&open, "open", false, "also open the link in a browser")
	a.addUserFlag(cmd)
	return cmd
}

func (a *app) console(open bool) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	return a.printSignInLink(config, open)
}

func (a *app) printSignInLink(config *settings.Settings, open bool) error {
	name, err := a.currentUser(config)
	if err != nil {
		return err
	}
	address, err := login.Address(config.Dir, config.Console.URL)
	if err != nil {
		return err
	}
	link, err := login.Link(config.Dir, address, name)
	if err != nil {
		return fmt.Errorf("creating a sign-in link: %w", err)
	}
	if open {
		openInBrowser(link)
	}
	return a.print(object{"user": name, "link": link},
		"This link signs %s in, once and within %.0f minutes:\n  %s", name, limit.SignInTimeout.Minutes(), link)
}

// openInBrowser ignores failures, since the link is printed too.
func openInBrowser(link string) {
	program := "xdg-open"
	if runtime.GOOS == "darwin" {
		program = "open"
	}
	opener := exec.Command(program, link)
	if opener.Start() == nil {
		go func() { _ = opener.Wait() }()
	}
}
