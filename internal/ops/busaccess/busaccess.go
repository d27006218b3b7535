// Package busaccess says which login may use which subjects of the bus, and writes that down for nats-server.
package busaccess

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// CreatePasswords gives a password to each user that has none, and returns the new files.
func CreatePasswords(c *settings.Settings) (files []string, err error) {
	for _, users := range yamlfile.Sorted(accounts(c)) {
		for _, u := range users {
			if created, err := secret.Create(c.Path(bus.PasswordFile(u.name)), []byte(rand.Text()+"\n")); err != nil {
				return nil, err
			} else if created {
				files = append(files, bus.PasswordFile(u.name))
			}
		}
	}
	return files, nil
}

// ServerConfig returns the accounts, with their passwords, in nats-server's syntax.
// The embedded bus runs on the same text that an operator gives their own.
func ServerConfig(c *settings.Settings) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "max_payload: %d\naccounts: {\n", limit.PayloadBytes)
	for name, users := range yamlfile.Sorted(accounts(c)) {
		fmt.Fprintf(&out, "  %q: {\n    jetstream: enabled\n    users: [\n", name)
		for _, u := range users {
			pass, err := bus.Password(c.BusOptions(), u.name)
			if err != nil {
				return "", fmt.Errorf("%w; create it with `interlock keys`", err)
			}
			fmt.Fprintf(&out, "      { user: %q, password: %q", u.name, pass)
			if u.publish != nil {
				fmt.Fprintf(&out, ", permissions: {\n        publish: %s\n        subscribe: %s\n        allow_responses: %t\n      }",
					list(u.publish), list(u.subscribe), u.answers)
			}
			out.WriteString(" }\n")
		}
		out.WriteString("    ]\n  }\n")
	}
	return out.String() + "}\n", nil
}

func list(subjects []string) string { return `["` + strings.Join(subjects, `", "`) + `"]` }
