//go:build postgres

package deploy

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func TestDeployComposeAsProcesses(t *testing.T) {
	t.Parallel()
	s := prepare(t)
	s.startServers(t)
	containers := map[string]container{}
	for _, name := range append([]string{"declare"}, seal.Services...) {
		service := s.services[name]
		c := container{folder: harness.Folder(t, s.mount(t, name).Path("interlock")), args: service.Command, replicas: max(1, service.Deploy.Replicas)}
		c.probes = slices.DeleteFunc(service.Healthcheck.Test, func(word string) bool { return !strings.HasPrefix(word, "http://") })
		c.grace, _ = time.ParseDuration(service.StopGrace) // start refuses zero
		containers[name] = c
	}
	processes, metrics := s.start(t, containers)
	s.resolveTickets(t)

	report, err := s.nodes[0].Jsz(&server.JSzOptions{Accounts: true, Streams: true, Config: true})
	harness.Check(t, err)
	if report.Streams == 0 {
		t.Error("the first node holds no stream")
	}
	for _, account := range report.AccountDetails {
		for _, stream := range account.Streams {
			if stream.Config.Replicas != 3 {
				t.Errorf("%s has %d replicas, want 3", stream.Name, stream.Config.Replicas)
			}
		}
	}

	var scraped strings.Builder
	for _, url := range metrics {
		scraped.WriteString(get(t, url))
	}
	queriesUseOnly(t, scraped.String())

	upkeep, backup := harness.Folder(t, s.mount(t, "upkeep").Path("interlock")), s.Path("backups/first.zip")
	s.Run(t, "erase", "--tenant", "acme", "--customer", "ana@example.com", "--yes")
	upkeep.Run(t, "backup", backup)
	for _, p := range processes {
		p.Stop(t)
	}
	s.loseData(t)
	upkeep.Run(t, "restore", backup)
	harness.Contains(t, s.Run(t, "status").Stdout, "restored from")
	s.hasJobs(t, 2)
	harness.Contains(t, containers["audit"].folder.Run(t, "audit", "verify").Stdout, "The log verifies")
	if !s.traced.Load() {
		t.Error("no span reached the collector")
	}
}

func TestDeployComposeKeepsServicesApart(t *testing.T) {
	t.Parallel()
	s := prepare(t)
	var got []string
	for name, service := range s.services {
		for network := range service.Networks {
			if network != "default" {
				got = append(got, name+" joins "+network)
			}
		}
		for _, v := range service.Volumes {
			if v.Type == "bind" && !v.ReadOnly {
				got = append(got, name+" writes site"+strings.TrimPrefix(v.Source, s.Dir))
			}
		}
	}
	want := []string{
		"audit writes site/data/audit",
		"executor joins knowledge", "executor joins ledger", "executor writes site/data/shop",
		"ops joins knowledge", "ops writes site",
		"postgres joins ledger", "qdrant joins knowledge", "sandbox joins knowledge",
		"upkeep joins ledger", "upkeep writes site/backups", "upkeep writes site/data/audit",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDeployPrepareAgainKeepsSecretsAndAddsUsers(t *testing.T) {
	t.Parallel()
	s := prepare(t)
	const kept = "cat bus.crt secrets/nats/bus.key secrets/postgres/* secrets/qdrant/* secrets/executor/* secrets/keys/risk.key"
	before := s.Script(t, kept)
	s.Append(t, "interlock.yaml", "  sam: { roles: { acme: viewer } }\n")
	s.Script(t, "sh ../prepare.sh")
	if s.Script(t, kept) != before {
		t.Error("a second run replaced a secret")
	}
	if !strings.Contains(s.Read(t, "secrets/nats/accounts.conf"), "interlock.user.sam") {
		t.Error("the bus's accounts lack the new user")
	}
}
