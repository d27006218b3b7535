package erasure

import (
	"cmp"
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An entry is a ticket or a loose event, with all that is stored of who sent it.
type entry struct {
	// ticket is empty for a loose event.
	ticket       string
	looseEvent   int64
	conversation string
	// name is what the entry is filed under: the requester's proven name, if there is one.
	name Name
	// otherNames are the rest that the requester gave, none of them proven.
	otherNames []Name
	verified   bool
	// customer is the id that the back office gave for the requester when the ticket ran, if it was asked.
	customer string
}

// hadAccount reports whether the sender was a customer when they wrote.
func (e *entry) hadAccount() bool {
	wasSignedIn := e.verified && e.name.Field == ID
	return e.customer != "" || wasSignedIn
}

func (e *entry) isAnonymous() bool { return e.name.Value == "" && e.customer == "" }

// names returns all that the sender gave.
func (e *entry) names() []Name { return append([]Name{e.name}, e.otherNames...) }

// readEntries reads a tenant's entries from the audit log and from ingest's records. It needs both, because the log
// has only one of the names on a ticket that was ignored.
func readEntries(ctx context.Context, ops *bus.Client, tenant string) ([]*entry, error) {
	list := entryList{byKey: map[entryKey]*entry{}}
	err := searchLog(ctx, ops, &pb.ErasureQuery{Tenant: tenant, Requesters: true}, func(page *pb.ErasurePage) {
		for _, logged := range page.Requesters {
			list.add(logged)
		}
	})
	if err != nil {
		return nil, err
	}

	store, err := records.Open(ctx, ops, bus.TicketRecords)
	if err != nil {
		return nil, fmt.Errorf("opening ingest's records: %w", err)
	}
	record := &pb.TicketRecord{}
	err = store.ReadEach(ctx, tenant, record, func() {
		if h := record.Header; h != nil {
			list.add(&pb.LoggedRequester{
				TicketId: h.TicketId, Name: h.Requester.Name(), Requester: h.Requester, ConversationId: h.ConversationId,
			})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading ingest's records: %w", err)
	}
	return list.entries, nil
}

// An entryList merges what several events and a record say about one ticket's sender into one entry.
type entryList struct {
	entries []*entry
	byKey   map[entryKey]*entry
}

type entryKey struct {
	ticket, name string
	looseEvent   int64
}

func (l *entryList) add(logged *pb.LoggedRequester) {
	key := entryKey{ticket: logged.TicketId, name: logged.Name, looseEvent: logged.LooseEvent}
	e := l.byKey[key]
	if e == nil {
		e = &entry{ticket: key.ticket, looseEvent: key.looseEvent, name: Name{Value: key.name}}
		l.entries = append(l.entries, e)
		l.byKey[key] = e
	}
	e.customer = cmp.Or(e.customer, logged.Customer)
	e.conversation = cmp.Or(e.conversation, logged.ConversationId)
	if requester := logged.Requester; requester.Name() != "" {
		e.name, e.otherNames = namesOf(requester)
		e.verified = requester.Identity() != ""
	}
}
