package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// underUser gives a command, and those below it, the flag that says whose key signs.
func (a *app) underUser(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVar(&a.as, "as", "", "the user's `NAME`; needed if there are several")
	return cmd
}

// underOps is underUser for a command that is otherwise signed with the ops key.
func (a *app) underOps(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.as, "as", "", "act with the key and roles of the user with this `NAME`")
	return cmd
}

func (a *app) user(c *settings.Settings) (string, error) {
	for known := range c.Users {
		if known == a.as || a.as == "" && len(c.Users) == 1 {
			return known, nil
		}
	}
	return "", fmt.Errorf("say with --as which of the users in %s you are: %s", settings.File, yamlfile.Choices(c.Users))
}

func (a *app) withUser(ctx context.Context, c *settings.Settings, services []string, do func(*bus.Client) error) error {
	name, err := a.user(c)
	if err != nil {
		return err
	}
	return withParty(ctx, c, seal.User(name), services, do)
}

func (a *app) withOpsOrUser(ctx context.Context, c *settings.Settings, services []string, do func(*bus.Client) error) error {
	if a.as == "" {
		return withParty(ctx, c, seal.Ops, services, do)
	}
	return a.withUser(ctx, c, services, do)
}

func (a *app) asUser(do func(context.Context, *bus.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := settings.Load(a.dir)
		if err != nil {
			return err
		}
		return a.withUser(cmd.Context(), c, ticketServices(c), func(p *bus.Client) error { return do(cmd.Context(), p, args) })
	}
}

func (a *app) usersCommand() *cobra.Command {
	command := func(use, short string, args int, do func(*settings.Settings, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args), RunE: func(_ *cobra.Command, names []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			for _, name := range names {
				if _, known := c.Users[name]; !known {
					return fmt.Errorf("unknown user %q; %s has %s", name, settings.File, yamlfile.Choices(c.Users))
				}
			}
			return do(c, names)
		}}
	}
	return group("users", "List the users, and give them tokens for the console",
		command("list", "Show each user's roles", 0, a.listUsers),
		command("token NAME", "Print a new token, once; it replaces the user's last", 1, func(c *settings.Settings, args []string) error {
			token, err := login.NewToken(c.Dir, args[0])
			if err != nil {
				return err
			}
			return a.print(object{"user": args[0], "token": token}, "%s", token)
		}),
		command("revoke NAME", "Remove a user's token, and end the sessions that it began", 1, func(c *settings.Settings, args []string) error {
			if err := login.Revoke(c.Dir, args[0]); err != nil {
				return err
			}
			return a.print(object{"user": args[0], "revoked": true}, "%s has no token now.", args[0])
		}))
}

func (a *app) listUsers(c *settings.Settings, _ []string) error {
	for name, user := range yamlfile.Sorted(c.Users) {
		var roles []string
		for tenant, role := range yamlfile.Sorted(user.Roles) {
			roles = append(roles, fmt.Sprintf("%s of %s", role, tenant))
		}
		hasToken := login.HasToken(c.Dir, name)
		text := name + field("roles", strings.Join(roles, ", ")) + field("email", user.Email) + field("subject", user.Subject) +
			field("token", map[bool]string{true: "issued"}[hasToken])
		if err := a.print(object{"name": name, "roles": user.Roles, "email": user.Email, "subject": user.Subject, "has_token": hasToken}, "%s", text); err != nil {
			return err
		}
	}
	return nil
}
