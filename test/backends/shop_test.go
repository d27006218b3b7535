package backends

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

const readSecret, writeSecret = "rk_test_only_reads", "sk_test_also_writes"

// A shop is an operator's folder whose tenants each have books of their own.
type shop struct {
	*harness.Shop
	tenants []*tenant
	// private is what no log may hold.
	private []string
}

type tenant struct {
	name  string
	books books
	// toolFile declares the tools that the skills use.
	toolFile string
	// repeatable says that the target makes a write once, however often it is sent.
	repeatable bool
	stripe     *stripe
}

// A kind makes a tenant with one kind of back end.
type kind func(*shop, *testing.T, string) *tenant

func newShop(t *testing.T) *shop {
	t.Helper()
	s := &shop{Shop: harness.NewShop(t), private: []string{readSecret, writeSecret, customerPrefix, chargePrefix, emailSuffix}}
	harness.Check(t, os.RemoveAll(s.Path("tenants")))
	s.Env = []string{"READ_SECRET=" + readSecret, "WRITE_SECRET=" + writeSecret}
	s.Edit(t, "interlock.yaml", "sync: always", "sync: interval")
	s.Edit(t, "interlock.yaml", "{ acme: operator, loja: operator }", "{}")
	return s
}

func (s *shop) copy(t *testing.T, from, to string) {
	t.Helper()
	text, err := os.ReadFile(from)
	harness.Check(t, err)
	s.Write(t, to, string(text))
}

// add makes a tenant from its back end's declaration and its files of tools.
func (s *shop) add(t *testing.T, name string, b books, backend string, toolFiles ...string) *tenant {
	t.Helper()
	folder := "tenants/" + name
	s.Write(t, folder+"/tenant.yaml", "mode: live\ncustomers: { email: find_stripe_customer }\n"+backend+"\n")
	s.copy(t, "testdata/intents.yaml", folder+"/intents.yaml")
	s.copy(t, "testdata/leave.yaml", folder+"/skills/leave.yaml")
	s.copy(t, "../../examples/stripe/skills/refund.yaml", folder+"/skills/refund.yaml")
	for i, file := range toolFiles {
		s.copy(t, file, fmt.Sprintf("%s/tools/%d.yaml", folder, i))
	}
	s.Edit(t, "interlock.yaml", "roles: {", "roles: {"+name+": supervisor, ")
	s.tenants = append(s.tenants, &tenant{name: name, books: b, toolFile: folder + "/tools/0.yaml"})
	return s.tenants[len(s.tenants)-1]
}

func (s *shop) sqlite(t *testing.T, name string) *tenant {
	b, path := newBooks(t)
	tn := s.add(t, name, b, fmt.Sprintf("databases: { books: { sqlite: %q, dedicated: true } }", path), "testdata/sql.yaml")
	tn.repeatable = true
	return tn
}

const secrets = "read: env:READ_SECRET, write: env:WRITE_SECRET"

const stripeTools = "../../examples/stripe/tools/stripe.yaml"

// apiAt declares the API as the example's opening comment says to.
func (s *shop) apiAt(t *testing.T, name string, b books, url string) *tenant {
	text, err := os.ReadFile(stripeTools)
	harness.Check(t, err)
	comment := regexp.MustCompile(`#   apis:\n(#     .*\n)+`).Find(text)
	backend := strings.NewReplacer("#   ", "", "https://api.stripe.com", url, "STRIPE_READ_KEY", "READ_SECRET", "STRIPE_WRITE_KEY", "WRITE_SECRET").Replace(string(comment))
	return s.add(t, name, b, backend, stripeTools, "testdata/http.yaml")
}

func (s *shop) httpWithKey(t *testing.T, name string) *tenant {
	b, _ := newBooks(t)
	api := newStripe(t, b)
	tn := s.apiAt(t, name, b, api.url)
	tn.repeatable, tn.stripe = true, api
	return tn
}

func (s *shop) httpWithoutKey(t *testing.T, name string) *tenant {
	tn := s.httpWithKey(t, name)
	s.Edit(t, tn.toolFile, "  idempotency: { lifetime: 24h }\n", "")
	tn.repeatable = false
	return tn
}

func (s *shop) mcpWith(t *testing.T, name string, b books, settings string) *tenant {
	return s.add(t, name, b, "mcp_servers: { books: { dedicated: true, "+settings+" } }", "testdata/mcp.yaml")
}

func (s *shop) mcpOverStdio(t *testing.T, name string) *tenant {
	b, path := newBooks(t)
	self, err := os.Executable()
	harness.Check(t, err)
	return s.mcpWith(t, name, b, fmt.Sprintf("command: [%q], env: { %s: %q, GORACE: atexit_sleep_ms=0 }, auth: { env: TOKEN, %s }", self, mcpBooksVariable, path, secrets))
}

func (s *shop) mcpOverHTTP(t *testing.T, name string) *tenant {
	b, _ := newBooks(t)
	return s.mcpWith(t, name, b, fmt.Sprintf("url: %q, auth: { %s }", serve(t, mcpHandler(t.Context(), b)), secrets))
}

// unattended lets a tenant's refunds run without a supervisor, each within the given time.
// Only format 1 lets a write run unconfirmed.
func (s *shop) unattended(t *testing.T, tn *tenant, timeout string) *tenant {
	t.Helper()
	s.Write(t, "interlock.yaml", regexp.MustCompile(`(?m)^format: \d+`).ReplaceAllString(s.Read(t, "interlock.yaml"), "format: 1"))
	s.Edit(t, tn.toolFile, "risk: high\n", "risk: medium\ntimeout: "+timeout+"\n")
	return tn
}

func (s *shop) up(t *testing.T) {
	t.Helper()
	s.Run(t, "keys")
	s.watchLogs(t, s.Up(t))
}

// watchLogs fails the test if, by its end, a process has logged anything private.
func (s *shop) watchLogs(t *testing.T, processes ...*harness.Process) {
	t.Cleanup(func() {
		for _, p := range processes {
			for line := range strings.Lines(p.Logs()) {
				harness.Lacks(t, line, s.private...)
			}
		}
	})
}

// approve sends a ticket that needs a supervisor, and returns its final outcome.
func (s *shop) approve(t *testing.T, ticket harness.Ticket, meanwhile func()) harness.Outcome {
	t.Helper()
	receipt := s.Send(t, ticket)
	waiting := s.First(t, receipt).Is(t, want{Status: "awaiting_approval"})
	meanwhile()
	s.Run(t, "approvals", "approve", waiting.ApprovalID)
	return s.Final(t, receipt)
}

// A doubt is a line of `interlock effects list --json`.
type doubt struct {
	ID       string         `json:"id"`
	TicketID string         `json:"ticket_id"`
	Customer string         `json:"customer"`
	State    string         `json:"state"`
	Effect   harness.Effect `json:"effect"`
}

type doubts []doubt

func (s *shop) doubts(t *testing.T) doubts {
	t.Helper()
	return harness.Rows[doubt](t, s.Shop, "effects", "list")
}

// of returns the zero doubt if the ticket has none.
func (all doubts) of(o harness.Outcome) doubt {
	if i := slices.IndexFunc(all, func(d doubt) bool { return d.TicketID == o.TicketID }); i >= 0 {
		return all[i]
	}
	return doubt{}
}
