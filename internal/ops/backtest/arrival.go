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
	// index is the row's place in the file. original is the index of the row that this one repeats, or else its own.
	index, original int
	// reusesID means that an earlier row has the same id and other content.
	reusesID bool
	// position is the ticket's place in its conversation, from 1.
	position uint32
}

func (a arrival) repeats() bool { return a.original != a.index }

// receive does ingest's part: it finds repeated ids, and numbers each conversation's tickets. A row without a time is from now.
func receive(rows []ticketfile.Row, messages [][]byte, now time.Time) []arrival {
	seen := receiver{firstWithID: map[string]firstUse{}, conversationLengths: map[string]uint32{}}
	arrivals := make([]arrival, len(rows))
	for i := range rows {
		row := &rows[i]
		arrivals[i] = arrival{row: row, message: messages[i], id: row.ID, at: cmp.Or(row.CreatedAt, now), index: i, original: i, position: 1}
		seen.add(&arrivals[i])
	}
	return arrivals
}

// A receiver remembers the earlier rows, as ingest's records would.
type receiver struct {
	firstWithID         map[string]firstUse
	conversationLengths map[string]uint32
}

// A firstUse is the row that used a ticket id first, with the digest of its content.
type firstUse struct {
	index  int
	digest []byte
}

// add fills in what the earlier rows say about an arrival, and remembers it for the later ones.
func (r receiver) add(a *arrival) {
	ticket, invalid := intake.Parse(a.message, false)
	if a.row.Err != nil || invalid != nil {
		return // an invalid ticket doesn't use up its id
	}
	a.id = ticket.Id
	digest := intake.Digest(ticket)
	if first, seen := r.firstWithID[a.id]; seen {
		if bytes.Equal(first.digest, digest) {
			a.original = first.index
		} else {
			a.reusesID = true
		}
		return
	}
	r.firstWithID[a.id] = firstUse{a.index, digest}
	if intake.Ignore(ticket) == nil && ticket.ConversationId != "" {
		r.conversationLengths[ticket.ConversationId]++
		a.position = r.conversationLengths[ticket.ConversationId]
	}
}

func idReused(tenant, id string) *pb.Outcome {
	o := outcome.New(outcome.Rejected, outcome.IDReused)
	o.Tenant = tenant
	o.TicketId = id
	o.Final = true
	return o
}
