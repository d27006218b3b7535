package audit_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/audit"
)

// move returns an event about one of acme's tickets, some seconds after 1970 began.
func move(ticket string, second int64, kind event.Kind, status string, reason outcome.Reason) *pb.AuditEntry {
	e := event.Event{Kind: kind, Reason: reason, Personal: event.Personal{"body": "text of " + ticket}}
	if status != "" {
		e.Facts = event.Facts{"status": status}
	}
	wire, _ := e.About(&pb.Header{Tenant: "acme", TicketId: ticket, Requester: &pb.Requester{Email: strings.ToLower(ticket) + "@example.com"}})
	wire.Id, wire.At = fmt.Sprint(ticket, second, kind), timestamppb.New(time.Unix(second, 0))
	return &pb.AuditEntry{Service: seal.Ingest, Event: wire}
}

func folderWithTickets(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	f.must(f.append(
		// The outcomes of A arrive out of order, and then its id is reused.
		move("A", 1, event.Accepted, "", ""), move("A", 3, event.Outcome, outcome.Resolved, ""),
		move("A", 2, event.Outcome, outcome.AwaitingApproval, outcome.NeedsApproval), move("A", 4, event.Rejected, outcome.Rejected, outcome.IDReused),
		// B is corrected, and accepted on a machine whose clock is fast.
		move("B", 5, event.Rejected, outcome.Rejected, outcome.MissingBody), move("B", 9, event.Accepted, "", ""),
		move("B", 7, event.Outcome, outcome.Escalated, outcome.NoSkill),
		move("C", 3600, event.Accepted, "", ""), move("C", 3601, event.Outcome, outcome.Quarantined, outcome.Injection), move("C", 3602, event.Released, "", ""),
		move("D", 3603, event.Tried, "", ""), entry("loja", 1)))
	return f
}

func (f folder) wantStatuses() {
	f.t.Helper()
	log, err := f.open()
	f.must(err)
	defer log.Close()
	for q, want := range map[*pb.TicketQuery]string{
		{}: "C in_progress,B escalated,A resolved,", {Status: outcome.Resolved}: "A resolved,", {Reason: "no_skill"}: "B escalated,",
		{Search: "C"}: "C in_progress,", {Search: "B@example.com"}: "B escalated,", {Search: "%"}: "",
	} {
		got := ""
		q.Tenant = "acme"
		q.Limit = 2
		for {
			page, err := log.Tickets(f.t.Context(), q)
			f.must(err)
			for _, t := range page.Tickets {
				got += t.TicketId + " " + t.Status + ","
				if t.UntrustedInput != "text of "+t.TicketId {
					f.t.Errorf("a ticket is listed as %v", t)
				}
			}
			q.Cursor = page.Cursor
			if q.Cursor == 0 {
				break
			}
		}
		if got != want {
			f.t.Errorf("%v: got %q, want %q", q, got, want)
		}
	}
	s, err := log.Summarise(f.t.Context(), &pb.SummaryQuery{Tenant: "acme", Since: timestamppb.New(time.Unix(3600, 0))})
	f.must(err)
	if !maps.Equal(s.Totals, map[string]int64{"resolved": 1, "escalated": 1, "in_progress": 1}) || len(s.Hours) != 1 || len(s.HandOvers) != 0 {
		f.t.Errorf("the summary is %v", s)
	}
	f.wantReport(audit.Report{Chains: 2, Events: 12})
}

func TestEachTicketCountsOnceUnderItsLatestStatus(t *testing.T) { folderWithTickets(t).wantStatuses() }

func TestALogInTheFirstFormatGetsItsListOfTickets(t *testing.T) {
	f := folderWithTickets(t)
	f.exec(`DROP TABLE tickets; DROP TABLE tallies; DROP VIEW ticket_moves; DROP INDEX events_by_trial; DELETE FROM goose_db_version WHERE version_id = 2`)
	f.wantReport(audit.Report{Chains: 2, Events: 12})
	f.wantStatuses()
}

func TestAnEditedListOfTicketsShows(t *testing.T) {
	for _, edit := range []string{
		`UPDATE tickets SET status = 'resolved' WHERE ticket_id = 'B'`,
		`UPDATE tickets SET accepted = 12 WHERE ticket_id = 'B'`,
		`DELETE FROM tickets WHERE ticket_id = 'C'; DELETE FROM tallies WHERE status = 'in_progress'`,
		`UPDATE tallies SET tickets = 9 WHERE status = 'resolved'`,
	} {
		f := folderWithTickets(t)
		f.exec(edit)
		if _, err := audit.Verify(t.Context(), f.dir); !strings.Contains(fmt.Sprint(err), "list of tickets") {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}

// BenchmarkQuestions asks what the console does, of 100,000 tickets that arrived over 30 days.
func BenchmarkQuestions(b *testing.B) {
	const tickets, apart = 100_000, 26
	must := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	signers, keys := sealtest.Keys(b, dir, seal.Audit)
	log, err := audit.Open(b.Context(), dir, signers[seal.Audit], keys)
	must(log, err)
	defer log.Close()
	endings := []outcome.Reason{outcome.Withdrawn, outcome.Greeting, outcome.Remarked, outcome.NoSkill, outcome.NotMet, outcome.UnclearIntent, outcome.Unverified}
	var entries []*pb.AuditEntry
	for i := range int64(tickets) {
		id, why := fmt.Sprint("T-", i), endings[int(i)%len(endings)]
		entries = append(entries, move(id, i*apart, event.Accepted, "", ""), move(id, i*apart, event.Outcome, (&outcome.Stop{Reason: why}).Ending().Status, why))
	}
	must(nil, log.Append(b.Context(), entries))
	list := func(search string) func() {
		return func() {
			must(log.Tickets(b.Context(), &pb.TicketQuery{Tenant: "acme", Search: search, Limit: limit.TableRows}))
		}
	}
	for name, ask := range map[string]func(){
		"summary": func() {
			must(log.Summarise(b.Context(), &pb.SummaryQuery{Tenant: "acme", Since: timestamppb.New(time.Unix(0, 0))}))
		},
		"list": list(""), "search": list("t-7@example.com"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ask()
			}
		})
	}
}
