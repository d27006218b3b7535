//go:build postgres

package deploy

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

// A container is one of Interlock's, from Compose or from the chart.
type container struct {
	// folder holds only what the container would.
	folder   *harness.Shop
	args     []string
	replicas int
	probes   []string
	grace    time.Duration
}

// secretsOf is all that a container may hold under secrets/.
func secretsOf(name string) []string {
	if name == "declare" {
		return []string{"bus/interlock.password"}
	}
	return slices.Sorted(slices.Values(append(map[string][]string{
		"ingest":    {"ingest/credential", "bus/interlock@acme.password", "bus/interlock@loja.password"},
		"extractor": {"extractor/credential"},
		"sandbox":   {"sandbox/qdrant.key"},
		"executor":  {"sandbox/qdrant.key", "executor/ledger.url"},
		"planner":   {"planner/credential"},
		"console":   {"console/credential", "keys/user.admin.key", "tokens/admin.digest"},
	}[name], "keys/"+name+".key", "bus/interlock."+name+".password")))
}

func (c container) holdsOnlyItsSecrets(t *testing.T, name string) {
	t.Helper()
	find := exec.Command("find", "-L", ".", "-type", "f")
	find.Dir = c.folder.Path("secrets")
	got := strings.Fields(strings.ReplaceAll(run(t, find), "./", ""))
	if slices.Sort(got); !slices.Equal(got, secretsOf(name)) {
		t.Errorf("%s holds the secrets\n     %v\nwant %v", name, got, secretsOf(name))
	}
}

// start declares the streams and starts every service. It returns the processes, and the URLs of their metrics.
func (s *site) start(t *testing.T, containers map[string]container) (processes []*harness.Process, metrics []string) {
	t.Helper()
	containers["declare"].holdsOnlyItsSecrets(t, "declare")
	containers["declare"].folder.Run(t, containers["declare"].args...)
	var probes []string
	for _, name := range seal.Services {
		c, ok := containers[name]
		if !ok || c.grace <= longestStop || len(c.probes) == 0 {
			t.Fatalf("%s needs a container, with probes and more than %s to stop", name, longestStop)
		}
		c.holdsOnlyItsSecrets(t, name)
		for i := range c.replicas {
			instance := fmt.Sprint(name, i)
			args := strings.Fields(s.translate(instance, strings.Join(c.args, " ")))
			processes = append(processes, c.folder.Start(t, args...))
			probes = append(probes, strings.Fields(s.translate(instance, strings.Join(c.probes, " ")))...)
			metrics = append(metrics, "http://"+args[slices.Index(args, "--http")+1]+"/metrics")
		}
	}
	for _, p := range processes {
		p.AwaitLog(t, `"msg":"ready"`)
	}
	for _, url := range probes {
		harness.Contains(t, get(t, url), "ok")
	}
	harness.Contains(t, get(t, s.translate("console0", "http://127.0.0.1:7400/signin")), "Sign in")
	return processes, metrics
}

const tickets = `{"id":"late","requester":{"email":"ana@example.com","verified":"email"},"body":"Where is order 1001?"}
{"id":"twice","requester":{"email":"ana@example.com","verified":"email"},"body":"I was charged twice for order 1002."}
`

// resolveTickets has one ticket resolve by itself, and a High one once it is approved.
func (s *site) resolveTickets(t *testing.T) {
	t.Helper()
	send := func() []harness.Outcome {
		return harness.Rows[harness.Outcome](t, s.Shop, "run", s.Write(t, "two.jsonl", tickets), "--tenant", "acme")
	}
	const refunds = `SELECT count(*) FROM refunds WHERE tenant_id = 'acme'`
	backOffice := s.Database("data/shop/shop.db")

	first := send()
	first[0].Is(t, harness.Want{Status: "resolved", Reply: "TRK-ACME-1", Effects: "send_ticket_reply"})
	first[1].Is(t, harness.Want{Status: "awaiting_approval"})
	backOffice.Has(t, "0", refunds)

	s.Run(t, "approvals", "approve", first[1].ApprovalID)
	var last harness.Outcome
	harness.Await(t, "the approved ticket to end", func() bool { last = send()[1]; return last.Final })
	last.Is(t, harness.Want{Status: "resolved", Effects: "refund_payment send_ticket_reply"})
	backOffice.Has(t, "1", refunds)

	s.hasJobs(t, 2)
	s.Story(t, last)
}

func (s *site) hasJobs(t *testing.T, want int) {
	t.Helper()
	var jobs int
	if harness.Check(t, s.ledger.QueryRow(`SELECT count(*) FROM interlock_jobs`).Scan(&jobs)); jobs != want {
		t.Errorf("the ledger in PostgreSQL has %d jobs, want %d", jobs, want)
	}
}
