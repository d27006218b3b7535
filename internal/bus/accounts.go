package bus

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/secret"
	"github.com/interlock/interlock/internal/source"
)

func passwordFile(user string) string { return "secrets/bus/" + user + ".password" }

func password(c *config.Config, user string) (string, error) {
	return secret.Ref("file:" + passwordFile(user)).Resolve(c.Dir)
}

// MayLogIn reports whether the folder has the password that goes with a key.
func MayLogIn(c *config.Config, key string) bool {
	_, err := password(c, CoreUser(key))
	return err == nil
}

func tenantNames(c *config.Config) []string { return slices.Sorted(maps.Keys(c.Tenants)) }

// CreatePasswords gives a password to each user that has none, and returns the new files.
func CreatePasswords(c *config.Config) (files []string, err error) {
	for _, users := range source.Sorted(accounts(c)) {
		for _, u := range users {
			if created, err := secret.Create(c.Path(passwordFile(u.name)), []byte(rand.Text()+"\n")); err != nil {
				return nil, err
			} else if created {
				files = append(files, passwordFile(u.name))
			}
		}
	}
	return files, nil
}

// ServerConfig returns the accounts, with their passwords, in nats-server's syntax.
// The embedded bus runs on the same text that an operator gives their own.
func ServerConfig(c *config.Config) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "max_payload: %d\naccounts: {\n", limit.PayloadBytes)
	for name, users := range source.Sorted(accounts(c)) {
		fmt.Fprintf(&out, "  %q: {\n    jetstream: enabled\n    users: [\n", name)
		for _, u := range users {
			pass, err := password(c, u.name)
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
