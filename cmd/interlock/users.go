package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) usersCommand() *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "Show each user's roles",
		Args:  cobra.ExactArgs(0),
		RunE:  func(*cobra.Command, []string) error { return a.listUsers() },
	}
	token := &cobra.Command{
		Use:   "token NAME",
		Short: "Print a new token, once; it replaces the user's previous token",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.issueToken(args[0]) },
	}
	revoke := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Remove a user's token, and end the sessions that it began",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.revokeToken(args[0]) },
	}
	return group("users", "List the users, and give them tokens for the console", list, token, revoke)
}

func (a *app) listUsers() error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	for name, user := range yamlfile.Sorted(config.Users) {
		var roles []string
		for tenant, role := range yamlfile.Sorted(user.Roles) {
			roles = append(roles, fmt.Sprintf("%s of %s", role, tenant))
		}
		text := name + field("roles", strings.Join(roles, ", ")) + field("email", user.Email) + field("subject", user.Subject)
		hasToken := login.HasToken(config.Dir, name)
		if hasToken {
			text += field("token", "issued")
		}
		result := object{"name": name, "roles": user.Roles, "email": user.Email, "subject": user.Subject, "has_token": hasToken}
		if err := a.print(result, "%s", text); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) issueToken(name string) error {
	config, err := loadSettingsWithUser(a.dir, name)
	if err != nil {
		return err
	}
	token, err := login.NewToken(config.Dir, name)
	if err != nil {
		return fmt.Errorf("creating a token: %w", err)
	}
	return a.print(object{"user": name, "token": token}, "%s", token)
}

func (a *app) revokeToken(name string) error {
	config, err := loadSettingsWithUser(a.dir, name)
	if err != nil {
		return err
	}
	if err := login.Revoke(config.Dir, name); err != nil {
		return fmt.Errorf("revoking the token: %w", err)
	}
	return a.print(object{"user": name, "revoked": true}, "%s has no token now.", name)
}

// loadSettingsWithUser loads a folder's settings, and checks that they list the user.
func loadSettingsWithUser(dir, name string) (*settings.Settings, error) {
	config, err := settings.Load(dir)
	if err != nil {
		return nil, err
	}
	if _, known := config.Users[name]; !known {
		return nil, fmt.Errorf("unknown user %q; %s has %s", name, settings.File, yamlfile.Choices(config.Users))
	}
	return config, nil
}
