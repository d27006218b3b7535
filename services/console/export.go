package console

import (
	"encoding/csv"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/interlock/interlock/internal/base/escape"
	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// export streams every ticket that matches, as CSV. If it fails part-way it breaks the connection,
// so that a part of the list never passes for the whole.
func (u *userRequest) export() error {
	file := csv.NewWriter(u.response)
	written := 0
	for ticket, err := range u.client.EachTicket(u.ctx, u.ticketQuery(limit.TicketRows)) {
		if err != nil && written == 0 {
			return err // nothing has been sent, so an error page is still possible
		}
		if err != nil {
			u.abortExport(err)
		}
		if written == 0 {
			if err := u.beginExport(file); err != nil {
				u.abortExport(err)
			}
		}
		if err := file.Write(exportRow(ticket)); err != nil {
			u.abortExport(err)
		}
		written++
	}
	defer file.Flush()
	slog.Info("exported tickets", "user", u.user, "tenant", u.tenant.Name, "tickets", written)
	if written == 0 {
		return u.beginExport(file)
	}
	return nil
}

// beginExport writes the response's headers and the names of the columns.
func (u *userRequest) beginExport(file *csv.Writer) error {
	u.response.Header().Set("Content-Type", "text/csv; charset=utf-8")
	u.response.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-tickets.csv"`, u.tenant.Name))
	// Without the byte-order mark, Excel doesn't read UTF-8.
	return file.Write([]string{"\uFEFFreceived_at", "ticket_id", "requester", "status", "reason", "skill", "text"})
}

// abortExport breaks the connection, and doesn't return.
func (u *userRequest) abortExport(err error) {
	slog.Warn("an export was cut short", "user", u.user, "tenant", u.tenant.Name, "error", err)
	panic(http.ErrAbortHandler)
}

func exportRow(ticket *pb.TicketBrief) []string {
	received := ticket.ReceivedAt.AsTime().Format(time.RFC3339)
	row := []string{received, ticket.TicketId, ticket.Requester, ticket.Status, ticket.Reason, ticket.Skill, ticket.UntrustedInput}
	for i, text := range row {
		row[i] = escape.Cell(text)
	}
	return row
}
