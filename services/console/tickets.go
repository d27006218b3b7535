package console

import (
	"encoding/csv"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/escape"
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

func (v *visit) ticketQuery(rows uint32) *pb.TicketQuery {
	cursor, _ := strconv.ParseInt(v.query("before"), 10, 64) // nonsense is the first page
	return &pb.TicketQuery{
		Tenant: v.tenant.Name, Status: v.query("status"), Reason: v.query("reason"), Search: strings.TrimSpace(v.query("q")), Cursor: cursor, Limit: rows,
	}
}

func (v *visit) tickets() error {
	q := v.ticketQuery(limit.TableRows)
	page, err := ask[*pb.TicketPage](v, bus.TicketLists, q)
	if err != nil {
		return err
	}
	filters := url.Values{"q": {q.Search}, "status": {q.Status}, "reason": {q.Reason}}
	return v.show("tickets", "tickets", "Tickets", ticketsPage{page, q, statuses, filters.Encode()})
}

func (v *visit) quarantine() error {
	q := v.ticketQuery(limit.Cards)
	q.Status = outcome.Quarantined
	page, err := ask[*pb.TicketPage](v, bus.TicketLists, q)
	if err != nil {
		return err
	}
	return v.show("quarantine", "quarantine", "Quarantine", page)
}

func (v *visit) release() error {
	id := v.query("id")
	if _, err := ask[*pb.ReleaseReceipt](v, bus.Releases, &pb.Release{Tenant: v.tenant.Name, TicketId: id, Comment: v.field("comment")}); err != nil {
		return err
	}
	return v.conclude("quarantine", notice{Text: "Released. The ticket skips the screen, and meets every other guard.", Ticket: id}, bus.MainQueues...)
}

// export streams every ticket that matches. If it fails part-way it breaks the connection, so that a part never passes for the whole.
func (v *visit) export() error {
	file, written := csv.NewWriter(v.w), 0
	begin := func() error {
		v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-tickets.csv"`, v.tenant.Name))
		// Without the byte-order mark, Excel doesn't read UTF-8.
		return file.Write([]string{"\uFEFFreceived_at", "ticket_id", "requester", "status", "reason", "skill", "text"})
	}
	for t, err := range v.party.EachTicket(v.ctx, v.ticketQuery(limit.TicketRows)) {
		if written == 0 && err != nil {
			return err
		} else if written == 0 {
			err = begin()
		}
		if written++; err != nil || file.Write(cells(t)) != nil {
			slog.Warn("an export was cut short", "user", v.user, "tenant", v.tenant.Name, "error", err)
			panic(http.ErrAbortHandler)
		}
	}
	defer file.Flush()
	slog.Info("exported tickets", "user", v.user, "tenant", v.tenant.Name, "tickets", written)
	if written == 0 {
		return begin()
	}
	return nil
}

func cells(t *pb.TicketBrief) []string {
	row := []string{t.ReceivedAt.AsTime().Format(time.RFC3339), t.TicketId, t.Requester, t.Status, t.Reason, t.Skill, t.UntrustedInput}
	for i, text := range row {
		row[i] = escape.Cell(text)
	}
	return row
}
