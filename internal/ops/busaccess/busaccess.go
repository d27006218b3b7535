// Package busaccess says which login may use which subjects of the bus, and writes that in nats-server's syntax.
//
// A login is what NATS calls a user: a name, a password and permissions. An account is a set of logins with subjects
// and streams of its own. The core account has a login for ops, for each service and for each user in interlock.yaml.
// Each tenant's account has two: one for its ticket system, and one with which ingest reaches that account.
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

// CreatePasswords gives a password to each login that has none, and returns the paths of the new files in the folder.
func CreatePasswords(config *settings.Settings) ([]string, error) {
	var files []string
	for _, logins := range yamlfile.Sorted(accounts(config)) {
		for _, login := range logins {
			file := bus.PasswordFile(login.name)
			created, err := secret.Create(config.Path(file), []byte(rand.Text()+"\n"))
			if err != nil {
				return nil, fmt.Errorf("creating the bus password of %s: %w", login.name, err)
			}
			if created {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// ServerConfig returns the accounts, with their passwords, in nats-server's syntax.
// The embedded bus runs on the same text that an operator gives to an external server.
func ServerConfig(config *settings.Settings) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "max_payload: %d\naccounts: {\n", limit.PayloadBytes)
	for account, logins := range yamlfile.Sorted(accounts(config)) {
		fmt.Fprintf(&out, "  %q: {\n    jetstream: enabled\n    users: [\n", account)
		for _, login := range logins {
			password, err := bus.Password(config.BusOptions(), login.name)
			if err != nil {
				return "", fmt.Errorf("%w; create it with `interlock keys`", err)
			}
			writeLogin(&out, login, password)
		}
		out.WriteString("    ]\n  }\n")
	}
	out.WriteString("}\n")
	return out.String(), nil
}

func writeLogin(out *strings.Builder, login busLogin, password string) {
	fmt.Fprintf(out, "      { user: %q, password: %q", login.name, password)
	if login.publish != nil {
		out.WriteString(", permissions: {\n")
		fmt.Fprintf(out, "        publish: %s\n", quotedList(login.publish))
		fmt.Fprintf(out, "        subscribe: %s\n", quotedList(login.subscribe))
		fmt.Fprintf(out, "        allow_responses: %t\n", login.mayReply)
		out.WriteString("      }")
	}
	out.WriteString(" }\n")
}

func quotedList(subjects []string) string { return `["` + strings.Join(subjects, `", "`) + `"]` }
