package backends

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/test/harness"
)

// listen returns the address of a server that speaks no protocol, and hangs up after talk.
func listen(t *testing.T, talk func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				talk(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func TestABrokenBackEndDelaysOnlyItsOwnTenant(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	healthy, slow := s.unattended(t, s.sqlite(t, "healthy"), "10s"), s.unattended(t, s.httpWithKey(t, "slow"), "1m")
	s.Edit(t, slow.toolFile, "scope: lookup\n", "scope: lookup\ntimeout: 1m\n")

	unused, _ := newBooks(t)
	hangsUp := listen(t, func(net.Conn) {})
	echoes := listen(t, func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	silent := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	webPage := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }))
	s.Env = append(s.Env, "SILENT_URL=postgres://reader:"+readSecret+"@"+silent+"/books")
	silentDatabase := s.add(t, "postgres-silent", unused,
		"databases: { books: { postgres: { read: env:SILENT_URL, write: env:SILENT_URL }, dedicated: true } }", "testdata/sql.yaml")
	silentServer := s.mcpWith(t, "mcp-silent", unused, fmt.Sprintf("url: %q", "http://"+silent))
	for _, tn := range []*tenant{silentDatabase, silentServer} {
		s.Edit(t, tn.toolFile, "scope: lookup\n", "scope: lookup\ntimeout: 500ms\n")
	}
	broken := map[*tenant]string{
		s.apiAt(t, "api-down", unused, "http://"+hangsUp):                "kept_failing",
		s.apiAt(t, "api-echo", unused, "http://"+echoes):                 "kept_failing",
		s.apiAt(t, "api-web-page", unused, webPage):                      "step_failed",
		s.mcpWith(t, "mcp-nonsense", unused, "command: [echo, Welcome]"): "kept_failing",
		silentDatabase: "kept_failing",
		silentServer:   "kept_failing",
	}
	s.up(t)

	ended := map[*tenant]harness.Receipt{}
	for tn := range broken {
		ended[tn] = s.Send(t, tn.newCustomer(t).complains())
	}
	// The slow API gets enough tickets to hold all of the executor's workers, and then all of the sandbox's.
	released := make(chan struct{})
	held := map[customer]harness.Receipt{}
	for _, subject := range []func(customer) string{func(c customer) string { return c.second }, func(c customer) string { return c.Email }} {
		var stuck []string
		for range limit.Workers {
			c := slow.newCustomer(t)
			slow.stripe.suffer(subject(c), slices.Repeat([]mishap{slow.stripe.holdUntil(released)}, limit.Failures)...)
			held[c], stuck = s.Send(t, c.complains()), append(stuck, subject(c))
		}
		for _, subject := range stuck {
			harness.Await(t, "the slow API to hold a request", func() bool { return len(slow.stripe.attemptsAt(subject)) > 0 })
		}
	}

	s.Ask(t, healthy.newCustomer(t).complains()).Is(t, refunded)
	for _, receipt := range held {
		equal(t, "outcomes while the API is slow", len(s.Outcomes(t, receipt)), 0)
	}
	close(released)
	for c, receipt := range held {
		s.Final(t, receipt).Is(t, refunded)
		c.hasRefunds(t, 1)
	}
	for tn, reason := range broken {
		s.Final(t, ended[tn]).Is(t, escalated(reason))
	}
}
