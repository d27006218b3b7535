package backtest

import (
	"bytes"
	"cmp"
	"time"

	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An arrival is a row, with what ingest would know of it from the rows before.
type arrival struct {
	row     *ticketfile.Row
	message []byte
	id      string
	at      time.Time
	// original is the index of the row that this one repeats, or else its own.
	index, original int
	reusesID        bool
	position        uint32
}

func (a arrival) repeats() bool { return a.original != a.index }

// receive numbers each conversation's tickets and finds repeated ids. A row without a time is from now.
func receive(rows []ticketfile.Row, messages [][]byte, now time.Time) []arrival {
	type record struct {
		index  int
		digest []byte
	}
	arrivals, records, conversations := make([]arrival, len(rows)), map[string]record{}, map[string]uint32{}
	for i := range rows {
		a := &arrivals[i]
		*a = arrival{row: &rows[i], message: messages[i], id: rows[i].ID, at: cmp.Or(rows[i].CreatedAt, now), index: i, original: i, position: 1}
		ticket, invalid := intake.Parse(a.message, false)
		if a.row.Err != nil || invalid != nil {
			continue // its id stays free
		}
		a.id = ticket.Id
		digest := intake.Digest(ticket)
		switch first, seen := records[a.id]; {
		case seen && bytes.Equal(first.digest, digest):
			a.original = first.index
		case seen:
			a.reusesID = true
		default:
			records[a.id] = record{i, digest}
			if intake.Ignore(ticket) == nil && ticket.ConversationId != "" {
				conversations[ticket.ConversationId]++
				a.position = conversations[ticket.ConversationId]
			}
		}
	}
	return arrivals
}

func idReused(tenant, id string) *pb.Outcome {
	o := outcome.New(outcome.Rejected, outcome.IDReused)
	o.Tenant, o.TicketId, o.Final = tenant, id, true
	return o
}
