package audit

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestRequestersAreListedWholeAcrossPages(t *testing.T) {
	dir := t.TempDir()
	signers, keys := sealtest.Keys(t, dir, seal.Audit)
	log, err := Open(t.Context(), dir, signers[seal.Audit], keys)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	// Loja's events fill the first window, and acme's are too large for one page.
	const acmes = 600
	requester := &pb.Requester{Id: strings.Repeat("c", limit.NameBytes), Email: "bob@example.com", Phone: "+1555", Verified: "id"}
	var entries []*pb.AuditEntry
	for n := range rowsPerPage + acmes {
		h := &pb.Header{Tenant: "acme", TicketId: fmt.Sprint(n), Requester: requester}
		if n < rowsPerPage {
			h.Tenant = "loja"
		}
		e, err := event.Event{Kind: event.Accepted, Personal: event.Personal{"requester": requester}}.About(h)
		if err != nil {
			t.Fatal(err)
		}
		e.Id, e.At = h.TicketId, timestamppb.Now()
		entries = append(entries, &pb.AuditEntry{Service: seal.Ingest, Event: e})
	}
	if err := log.Append(t.Context(), entries); err != nil {
		t.Fatal(err)
	}

	listed, q := 0, &pb.ErasureQuery{Tenant: "acme", Requesters: true}
	for more := true; more; more = q.Cursor != 0 {
		page, err := log.requesters(t.Context(), q)
		if err != nil || len(page.Requesters) == acmes {
			t.Fatalf("got a page of %d, and %v", len(page.GetRequesters()), err)
		}
		for _, got := range page.Requesters {
			if want := (&pb.LoggedRequester{TicketId: fmt.Sprint(rowsPerPage + listed), Name: requester.Id, Requester: requester}); !proto.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			listed++
		}
		q.Cursor = page.Cursor
	}
	if listed != acmes {
		t.Errorf("%d of %d tickets are listed", listed, acmes)
	}
}
