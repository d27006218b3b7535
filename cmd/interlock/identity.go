package main

import (
	"fmt"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// addUserFlag adds --as to a command that always signs with a user's key, and to its subcommands.
func (a *app) addUserFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&a.as, "as", "", "the user's `NAME`; needed if there are several")
}

// addOptionalUserFlag adds --as to a command that otherwise signs with the ops key.
func (a *app) addOptionalUserFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.as, "as", "", "act with the key and roles of the user with this `NAME`")
}

// currentUser returns the user that --as names. The flag may be left out if the folder has only one user.
func (a *app) currentUser(config *settings.Settings) (string, error) {
	useOnlyUser := a.as == "" && len(config.Users) == 1
	for name := range config.Users {
		if name == a.as || useOnlyUser {
			return name, nil
		}
	}
	return "", fmt.Errorf("say with --as which of the users in %s you are: %s", settings.File, yamlfile.Choices(config.Users))
}

// systemUser returns the operating system's name for whoever uses the ops key, for the audit log.
func systemUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return seal.Ops
}
