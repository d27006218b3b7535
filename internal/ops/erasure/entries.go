package erasure

import (
	"cmp"
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An entry is a ticket, or an event that belongs to none, with all that is stored of who sent it.
type entry struct {
	ticket       string
	looseEvent   int64
	conversation string
	// name is what it is filed under, and beside are the requester's other, unproven names.
	name     Name
	beside   []Name
	verified bool
	// customer is whom the back office matched it to at the time, if it was asked.
	customer string
}

// readEntries reads ingest's records as well as the log, which has only one name for a ticket that was ignored.
func readEntries(ctx context.Context, ops *bus.Client, tenant string) ([]*entry, error) {
	type key struct {
		ticket, name string
		looseEvent   int64
	}
	var entries []*entry
	byKey := map[key]*entry{}
	add := func(logged *pb.LoggedRequester) {
		k := key{logged.TicketId, logged.Name, logged.LooseEvent}
		e := byKey[k]
		if e == nil {
			e = &entry{ticket: k.ticket, looseEvent: k.looseEvent, name: Name{Value: k.name}}
			entries, byKey[k] = append(entries, e), e
		}
		e.customer = cmp.Or(e.customer, logged.Customer)
		e.conversation = cmp.Or(e.conversation, logged.ConversationId)
		if r := logged.Requester; r.Name() != "" {
			e.name, e.beside = namesOf(r)
			e.verified = r.Identity() != ""
		}
	}
	if err := search(ctx, ops, &pb.ErasureQuery{Tenant: tenant, Requesters: true}, func(page *pb.ErasurePage) {
		for _, logged := range page.Requesters {
			add(logged)
		}
	}); err != nil {
		return nil, err
	}
	store, err := records.Open(ctx, ops, bus.TicketRecords)
	if err != nil {
		return nil, fmt.Errorf("opening ingest's records: %w", err)
	}
	record := &pb.TicketRecord{}
	if err := store.ReadEach(ctx, tenant, record, func() {
		if h := record.Header; h != nil {
			add(&pb.LoggedRequester{TicketId: h.TicketId, Name: h.Requester.Name(), Requester: h.Requester, ConversationId: h.ConversationId})
		}
	}); err != nil {
		return nil, fmt.Errorf("reading ingest's records: %w", err)
	}
	return entries, nil
}

// hadAccount reports whether the sender was a customer at the time.
func (e *entry) hadAccount() bool { return e.customer != "" || e.verified && e.name.Field == ID }

func (e *entry) isAnonymous() bool { return e.name.Value == "" && e.customer == "" }

// names returns all that the sender gave.
func (e *entry) names() []Name { return append([]Name{e.name}, e.beside...) }
