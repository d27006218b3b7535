package audit_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/audit"
)

func TestTamperingShowsEvenAfterARestart(t *testing.T) {
	const second = " WHERE id = 2"
	for name, c := range map[string]struct{ statements, want string }{
		"an edit":               {"UPDATE events SET record = replace(record, 'outcome', 'halt')" + second, "event 2 of acme: it was changed"},
		"another hash":          {"UPDATE events SET hash = 'ab'" + second, "event 2 of acme: it was changed"},
		"a gap":                 {"DELETE FROM events" + second, "event 2 of acme: it is missing"},
		"a gap closed up":       {"DELETE FROM events WHERE id = 3; UPDATE events SET seq = 3 WHERE id = 4", "event 3 of acme: it was changed"},
		"a reordering":          {"UPDATE events SET id = 9" + second, "out of order"},
		"a cut tail":            {"DELETE FROM events WHERE id = 4", "ends at event 3, but 4 were signed"},
		"a whole chain":         {"DELETE FROM events WHERE tenant = 'loja'", "loja ends at event 0"},
		"everything":            {"DELETE FROM events; DELETE FROM heads", "heads"},
		"a move to a new chain": {"UPDATE events SET tenant = 'other' WHERE id = 5", "belongs elsewhere"},
		"another requester":     {"UPDATE events SET requester = 'user1'" + second, "personal data was changed"},
		"another customer":      {"UPDATE events SET customer = 'c2'" + second, "personal data was changed"},
		"other personal data":   {"UPDATE events SET personal = (SELECT personal FROM events WHERE id = 4)" + second, "personal data was changed"},
		"no personal data":      {"UPDATE events SET personal = NULL, requester = NULL" + second, "no such erasure"},
		"another key":           {"UPDATE requester_keys SET key = randomblob(32)", "key to its personal data was changed"},
		"no key":                {"DELETE FROM requester_keys", "key to its personal data is missing"},

		"hidden before the first page": {"UPDATE events SET id = 0 WHERE id = 1", "event 1 of acme: it is hidden from searches"},
		"hidden in another type": {
			"UPDATE events SET requester = CAST(requester AS BLOB); UPDATE requester_keys SET requester = CAST(requester AS BLOB)",
			"hidden from searches",
		},
		"hidden by another column": {
			"ALTER TABLE events DROP COLUMN incident; ALTER TABLE events ADD COLUMN incident INTEGER",
			"event 3 of acme: it is hidden from searches",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			f.exec(c.statements)
			if _, err := audit.Verify(t.Context(), f.dir); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			f.must(f.append(entry("acme", 6), entry("loja", 7)))
			if _, err := audit.Verify(t.Context(), f.dir); err == nil {
				t.Error("the writer signed over it")
			}
		})
	}
}

func TestAnEffectNeedsAnAcceptance(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(accepted *pb.AuditEntry)
		flagged bool
	}{
		"accepted":               {func(*pb.AuditEntry) {}, false},
		"never accepted":         {func(a *pb.AuditEntry) { a.Event.TicketId = "another" }, true},
		"from another requester": {func(a *pb.AuditEntry) { a.Event.Requester = "another" }, true},
		"for another tenant":     {func(a *pb.AuditEntry) { a.Event.Tenant = "loja" }, true},
		"by another service":     {func(a *pb.AuditEntry) { a.Service = seal.Executor }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			accepted, effect := entry("acme", 6), entry("acme", 8)
			accepted.Event.Kind, accepted.Event.TicketId = "ticket_accepted", effect.Event.TicketId
			effect.Service, effect.Event.Kind = seal.Executor, "effect_started"
			c.edit(accepted)
			f := newFolder(t)
			f.must(f.append(effect, accepted)) // as they may come after a crash
			_, err := audit.Verify(t.Context(), f.dir)
			if c.flagged != (err != nil) || c.flagged && !strings.Contains(err.Error(), "event 5 of acme is an effect with no acceptance") {
				t.Errorf("got the error %v", err)
			}
		})
	}
}
