// Package erasure removes tickets' personal data from every store.
//
// The audit log says which tickets are meant, and is the last to forget them, so a run that is broken off can be repeated.
package erasure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Services are those that must be running.
var Services = []string{seal.Ingest, seal.Executor, seal.Audit}

// An order is small enough for its owner to answer in time on a slow disk, and holds up the log's writer only briefly.
const ticketsPerOrder, eventsPerOrder = 50, 500

// A Selection is what one tenant's log has that matches a query.
type Selection struct {
	Tenant string
	// Tickets is sorted.
	Tickets []string
	// Anonymous are those of the Tickets that only their conversation links to the customer.
	Anonymous []string
	// Loose are events that belong to no ticket, such as those of rejected messages.
	Loose []int64
	// Match is empty unless the selection is a customer's.
	Match

	ground string
}

// SelectOlder selects the tickets to which nothing has happened since a time. It changes nothing.
func SelectOlder(ctx context.Context, ops *bus.Client, tenant string, before time.Time) (Selection, error) {
	s := Selection{Tenant: tenant, ground: "retention"}
	err := search(ctx, ops, &pb.ErasureQuery{Tenant: tenant, Before: timestamppb.New(before)}, func(page *pb.ErasurePage) {
		s.Tickets, s.Loose = append(s.Tickets, page.TicketIds...), append(s.Loose, page.LooseEvents...)
	})
	s.Tickets = sortedSet(s.Tickets)
	return s, err
}

// SelectCustomer selects what one person sent, under any name. It changes nothing.
// The sandbox asks the back office about names in the fields that lookups lists. With none, only the log is asked.
func SelectCustomer(ctx context.Context, ops *bus.Client, tenant string, given Name, lookups []string) (Selection, error) {
	s := Selection{Tenant: tenant, ground: "customer"}
	entries, err := readEntries(ctx, ops, tenant)
	if err != nil {
		return s, err
	}
	d := newDirectory(entries, lookups)
	if given.Field == Ticket {
		s.Tickets = []string{given.Value}
		return s, d.checkAnonymous(given.Value)
	}
	meanings := d.meanings(given)
	if d.backOffice, err = lookUp(ctx, askSandbox(ops, tenant), lookups, append(d.names(), meanings...)); err != nil {
		return s, err
	}
	theirs, match, err := d.find(meanings)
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
	s.Tickets, s.Match = sortedSet(s.Tickets), match
	return s, err
}

// search visits each page of the log's answer, once the log has all that has happened so far.
func search(ctx context.Context, ops *bus.Client, q *pb.ErasureQuery, visit func(*pb.ErasurePage)) error {
	if err := catchUp(ctx, ops); err != nil {
		return err
	}
	for more := true; more; more = q.Cursor != 0 {
		page, err := bus.Ask[*pb.ErasurePage](ctx, ops, bus.ErasureSearch, q)
		if err != nil {
			return fmt.Errorf("searching the audit log: %w", err)
		}
		visit(page)
		q.Cursor = page.Cursor
	}
	return nil
}

// Erase erases a selection in somebody's name, except for the tickets that it returns, which are still open.
func Erase(ctx context.Context, c *settings.Settings, ops *bus.Client, s Selection, by string) (open []string, err error) {
	edge, err := bus.ConnectEdge(c.BusOptions(), s.Tenant)
	if err != nil {
		return nil, err
	}
	defer edge.Close()
	tickets := slices.Clone(s.Tickets)
	order := func(owner string, e *pb.Erasure) error {
		e.Tenant, e.Ground, e.By = s.Tenant, s.ground, by
		receipt, err := bus.Ask[*pb.ErasureReceipt](ctx, ops, bus.Erasures+owner, e)
		open = append(open, receipt.GetOpenTicketIds()...)
		return err
	}
	orderTickets := func(owner string, onlyAsk bool) error {
		for some := range slices.Chunk(tickets, ticketsPerOrder) {
			if err := order(owner, &pb.Erasure{TicketIds: some, OnlyAsk: onlyAsk}); err != nil {
				return err
			}
		}
		slices.Sort(open)
		tickets = slices.DeleteFunc(tickets, func(id string) bool { return holds(open, id) })
		return nil
	}
	for _, step := range []func() error{
		func() error { return orderTickets(seal.Executor, true) }, // ingest takes a ticket with a write in doubt for ended
		func() error { return orderTickets(seal.Ingest, false) },
		func() error { return orderTickets(seal.Executor, false) },
		func() error { return catchUp(ctx, ops, bus.Results) }, // a ticket that has just ended may still be being published
		func() error { return shredCopies(ctx, ops.Conn, edge, s.Tenant, tickets) },
		func() error {
			tickets = s.anonymousFirst(tickets)
			return orderTickets(seal.Audit, false)
		},
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for some := range slices.Chunk(s.Loose, eventsPerOrder) {
		if err := order(seal.Audit, &pb.Erasure{LooseEvents: some}); err != nil {
			return nil, err
		}
	}
	return open, nil
}

// anonymousFirst orders tickets so that a run which is broken off leaves none that only an erased one led to.
func (s Selection) anonymousFirst(tickets []string) []string {
	var anonymous, named []string
	for _, id := range tickets {
		if slices.Contains(s.Anonymous, id) {
			anonymous = append(anonymous, id)
		} else {
			named = append(named, id)
		}
	}
	return append(anonymous, named...)
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func holds(sorted []string, id string) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

func catchUp(ctx context.Context, ops *bus.Client, queues ...bus.Queue) error {
	ctx, cancel := context.WithTimeout(ctx, 3*limit.BusTimeout)
	defer cancel()
	if err := ops.Await(ctx, queues...); err != nil {
		return fmt.Errorf("outcomes or events wait on the bus, as they may during a halt; try again when `interlock status` shows none: %w", err)
	}
	return nil
}
