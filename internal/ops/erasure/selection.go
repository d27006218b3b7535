package erasure

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Selection is what is to be erased of one tenant's data.
type Selection struct {
	Tenant string
	// Tickets holds the tickets' ids, sorted.
	Tickets []string
	// Anonymous are those of the Tickets that only their conversation links to the customer.
	Anonymous []string
	// Loose are events that belong to no ticket, such as those of rejected messages.
	Loose []int64
	// Match is empty unless the selection is a customer's.
	Match

	// ground is the reason for the erasure, as the audit log records it.
	ground string
}

// SelectOlder selects the tickets to which nothing has happened since a time. It changes nothing.
func SelectOlder(ctx context.Context, ops *bus.Client, tenant string, before time.Time) (Selection, error) {
	s := Selection{Tenant: tenant, ground: "retention"}
	err := searchLog(ctx, ops, &pb.ErasureQuery{Tenant: tenant, Before: timestamppb.New(before)}, func(page *pb.ErasurePage) {
		s.Tickets = append(s.Tickets, page.TicketIds...)
		s.Loose = append(s.Loose, page.LooseEvents...)
	})
	s.Tickets = sortedSet(s.Tickets)
	return s, err
}

// SelectCustomer selects what one person sent, under any of their names. It changes nothing.
// The sandbox asks the back office about the names in the fields that lookups lists. With none, only stored matches count.
func SelectCustomer(ctx context.Context, ops *bus.Client, tenant string, given Name, lookups []string) (Selection, error) {
	s := Selection{Tenant: tenant, ground: "customer"}
	entries, err := readEntries(ctx, ops, tenant)
	if err != nil {
		return s, err
	}
	dir := newDirectory(entries, lookups)
	if given.Field == Ticket {
		s.Tickets = []string{given.Value}
		return s, dir.checkAnonymous(given.Value)
	}
	meanings := dir.meanings(given)
	dir.backOffice, err = lookUp(ctx, askSandbox(ops, tenant), lookups, append(dir.names(), meanings...))
	if err != nil {
		return s, err
	}
	theirs, match, err := dir.find(meanings)
	if err != nil {
		return s, err
	}
	s.Match = match
	for _, e := range theirs {
		if e.ticket == "" {
			s.Loose = append(s.Loose, e.looseEvent)
		} else {
			s.Tickets = append(s.Tickets, e.ticket)
		}
		if e.isAnonymous() {
			s.Anonymous = append(s.Anonymous, e.ticket)
		}
	}
	s.Tickets = sortedSet(s.Tickets)
	return s, nil
}

// searchLog visits each page of the audit log's answer to a query, once the log has all that has happened so far.
func searchLog(ctx context.Context, ops *bus.Client, query *pb.ErasureQuery, visit func(*pb.ErasurePage)) error {
	if err := awaitQueues(ctx, ops); err != nil {
		return err
	}
	for {
		page, err := bus.Ask[*pb.ErasurePage](ctx, ops, bus.ErasureSearch, query)
		if err != nil {
			return fmt.Errorf("searching the audit log: %w", err)
		}
		visit(page)
		if page.Cursor == 0 {
			return nil
		}
		query.Cursor = page.Cursor
	}
}
