package console

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type ticketsPage struct {
	*pb.TicketPage
	Query    *pb.TicketQuery
	Statuses []string
	// Filters repeats the query in a URL.
	Filters string
}

func (u *userRequest) ticketQuery(rows uint32) *pb.TicketQuery {
	cursor, _ := strconv.ParseInt(u.query("before"), 10, 64) // a malformed cursor gives the first page
	return &pb.TicketQuery{
		Tenant: u.tenant.Name,
		Status: u.query("status"),
		Reason: u.query("reason"),
		Search: strings.TrimSpace(u.query("q")),
		Cursor: cursor,
		Limit:  rows,
	}
}

func (u *userRequest) tickets() error {
	query := u.ticketQuery(limit.TableRows)
	page, err := ask[*pb.TicketPage](u, bus.TicketLists, query)
	if err != nil {
		return err
	}
	filters := url.Values{"q": {query.Search}, "status": {query.Status}, "reason": {query.Reason}}
	return u.show("tickets", "tickets", "Tickets", ticketsPage{TicketPage: page, Query: query, Statuses: statuses, Filters: filters.Encode()})
}

func (u *userRequest) quarantine() error {
	query := u.ticketQuery(limit.CardsPerPage)
	query.Status = outcome.Quarantined
	page, err := ask[*pb.TicketPage](u, bus.TicketLists, query)
	if err != nil {
		return err
	}
	return u.show("quarantine", "quarantine", "Quarantine", page)
}

func (u *userRequest) release() error {
	id := u.query("id")
	release := &pb.Release{Tenant: u.tenant.Name, TicketId: id, Comment: u.field("comment")}
	if _, err := ask[*pb.ReleaseReceipt](u, bus.Releases, release); err != nil {
		return err
	}
	message := flash{Text: "Released. The ticket skips the screen, and meets every other guard.", Ticket: id}
	return u.finishAction("quarantine", message, bus.MainQueues...)
}
