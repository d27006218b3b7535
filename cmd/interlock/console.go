package main

import (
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
		RunE: func(*cobra.Command, []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			return a.signIn(c, open)
		},
	}
	cmd.Flags().BoolVar(&open, "open", false, "also open the link in a browser")
	return a.underUser(cmd)
}

func (a *app) signIn(c *settings.Settings, open bool) error {
	name, err := a.user(c)
	if err != nil {
		return err
	}
	address, err := login.Address(c.Dir, c.Console.URL)
	if err != nil {
		return err
	}
	link, err := login.Link(c.Dir, address, name)
	if err != nil {
		return err
	}
	if open {
		browse(link)
	}
	return a.print(object{"user": name, "link": link}, "This link signs %s in, once and within %.0f minutes:\n  %s", name, limit.SignIn.Minutes(), link)
}

// browse fails in silence, since the link is printed too.
func browse(link string) {
	opener := exec.Command("xdg-open", link)
	if runtime.GOOS == "darwin" {
		opener = exec.Command("open", link)
	}
	if opener.Start() == nil {
		go func() { _ = opener.Wait() }()
	}
}
