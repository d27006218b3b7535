// Package erasure removes tickets' personal data from every store. SelectCustomer or SelectOlder finds the tickets, and
// changes nothing. Erase then erases that selection.
//
// The audit log says which tickets are meant, and is erased last, so a run that is broken off can be repeated.
//
// Finding one customer's tickets takes most of the code, and these terms:
//
//   - A name is a value that identifies a requester in one field, such as an e-mail address or a phone number.
//   - The back office is the tenant's own system of customers. A look-up asks it which customer has a name.
//   - An entry is one ticket, with the names that are stored for its sender. The directory holds a tenant's entries.
//   - A loose event is an event in the audit log that belongs to no ticket, such as that of a rejected message.
package erasure

import (
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Services lists those that must be running for an erasure.
var Services = []string{seal.Ingest, seal.Executor, seal.Audit}

// A batch is small enough for a service to erase in time on a slow disk, and holds up the audit log's writer only briefly.
const (
	ticketsPerBatch = 50
	eventsPerBatch  = 500
)

// Erase erases a selection, and logs that the operator named in by did so.
// It leaves the tickets that are still open, and returns their ids.
func Erase(ctx context.Context, c *settings.Settings, ops *bus.Client, s Selection, by string) (open []string, err error) {
	account, err := bus.ConnectEdge(c.BusOptions(), s.Tenant)
	if err != nil {
		return nil, fmt.Errorf("logging in to the account of the tenant %s: %w", s.Tenant, err)
	}
	defer account.Close()
	e := &eraser{ops: ops, selection: s, by: by, tickets: slices.Clone(s.Tickets)}

	// Ask the executor first, because a ticket with a write in doubt looks ended to ingest, which would erase it.
	if err := e.sendTickets(ctx, seal.Executor, askOnly); err != nil {
		return nil, err
	}
	if err := e.sendTickets(ctx, seal.Ingest, erase); err != nil {
		return nil, err
	}
	if err := e.sendTickets(ctx, seal.Executor, erase); err != nil {
		return nil, err
	}
	// The outcome of a ticket that has just ended may not be published yet, and would then be missed among the copies.
	if err := awaitQueues(ctx, ops, bus.Results); err != nil {
		return nil, err
	}
	if err := deleteCopies(ctx, ops.Conn, account, s.Tenant, e.tickets); err != nil {
		return nil, err
	}
	if err := e.eraseFromLog(ctx); err != nil {
		return nil, err
	}
	return e.open, nil
}

// An eraser is one erasure in progress.
type eraser struct {
	ops       *bus.Client
	selection Selection
	by        string
	// tickets are the selected ones that no service has reported as open. They stay sorted until eraseFromLog.
	tickets, open []string
}

// A mode says what a service is to do with a batch of tickets. In both, it answers which of them are open.
type mode int

const (
	erase mode = iota
	askOnly
)

// sendTickets sends the remaining tickets to a service, and keeps the open ones from every later step.
func (e *eraser) sendTickets(ctx context.Context, service string, m mode) error {
	for batch := range slices.Chunk(e.tickets, ticketsPerBatch) {
		if err := e.send(ctx, service, &pb.Erasure{TicketIds: batch, OnlyAsk: m == askOnly}); err != nil {
			return err
		}
	}
	slices.Sort(e.open)
	e.tickets = slices.DeleteFunc(e.tickets, func(id string) bool { return sortedContains(e.open, id) })
	return nil
}

func (e *eraser) send(ctx context.Context, service string, batch *pb.Erasure) error {
	batch.Tenant = e.selection.Tenant
	batch.Ground = e.selection.ground
	batch.By = e.by
	receipt, err := bus.Ask[*pb.ErasureReceipt](ctx, e.ops, bus.Erasures+service, batch)
	if err != nil {
		return fmt.Errorf("erasing in the %s service: %w", service, err)
	}
	e.open = append(e.open, receipt.GetOpenTicketIds()...)
	return nil
}

func (e *eraser) eraseFromLog(ctx context.Context) error {
	e.tickets = e.selection.anonymousFirst(e.tickets)
	if err := e.sendTickets(ctx, seal.Audit, erase); err != nil {
		return err
	}
	for batch := range slices.Chunk(e.selection.Loose, eventsPerBatch) {
		if err := e.send(ctx, seal.Audit, &pb.Erasure{LooseEvents: batch}); err != nil {
			return err
		}
	}
	return nil
}

// anonymousFirst puts the anonymous tickets before the named ones. An anonymous ticket is found through a named one in its
// conversation, so a repeated run would miss it if the first run had erased only the named one.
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

// awaitQueues returns once the queues, and then the audit log, have dealt with all that they hold now.
func awaitQueues(ctx context.Context, ops *bus.Client, queues ...bus.Queue) error {
	ctx, cancel := context.WithTimeout(ctx, 3*limit.BusTimeout)
	defer cancel()
	if err := ops.Await(ctx, queues...); err != nil {
		return fmt.Errorf("outcomes or events wait on the bus, as they may during a halt; "+
			"try again when `interlock status` shows none: %w", err)
	}
	return nil
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func sortedContains(sorted []string, id string) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}
