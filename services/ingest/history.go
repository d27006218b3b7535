package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A history is what the audit log has of a ticket. After a crash, the log may have its events in another order than they happened.
type history struct {
	tenant, id string
	// ticket is nil if it was never accepted, as an agent's reply isn't, or if it was erased.
	ticket *pb.Ticket
	from   envelope
	// outcomes holds each by its seq.
	outcomes map[uint32]*pb.Outcome
	// found holds the slots of each reading.
	found []*pb.State
	// restarts counts the attempts after the first.
	restarts         uint32
	released, erased bool
}

func newHistory(tenant, id string) history {
	return history{tenant: tenant, id: id, outcomes: map[uint32]*pb.Outcome{}}
}

func readHistory(ctx context.Context, log records.Witness, tenant, id string) (history, error) {
	h := newHistory(tenant, id)
	events, err := log(ctx, &pb.EvidenceQuery{Tenant: tenant, About: &pb.EvidenceQuery_TicketId{TicketId: id}})
	for i := 0; i < len(events) && err == nil; i++ {
		err = h.add(events[i])
	}
	if err != nil {
		return h, fmt.Errorf("reading a ticket's history in the audit log: %w", err)
	}
	return h, nil
}

func (h *history) add(e *pb.Event) error {
	switch kind := event.Kind(e.Kind); {
	case kind == event.Released || kind == event.Redriven:
		h.restarts++
		h.released = h.released || kind == event.Released
	case e.Personal == nil:
		h.erased = true
	case kind == event.Accepted:
		if h.ticket != nil || h.erased { // a bus that has lost its records accepts an id again
			*h = newHistory(h.tenant, h.id)
		}
		h.ticket, h.from = &pb.Ticket{}, envelopeOf(e)
		return decodeLogged(e.Personal, h.ticket)
	case kind == event.Understood:
		found := &pb.State{}
		h.found = append(h.found, found)
		return decodeLogged(e.Personal.Fields["found"], found)
	case kind == event.Outcome:
		if h.ticket == nil {
			h.from = envelopeOf(e)
		}
		o := &pb.Outcome{}
		err := decodeLogged(e.Personal.Fields["outcome"], o)
		h.outcomes[o.Seq] = o
		return err
	}
	return nil
}

// open reports whether an attempt has yet to end. Each has one final outcome.
func (h history) open() bool {
	var ended uint32
	for _, o := range h.outcomes {
		if o.Final {
			ended++
		}
	}
	return ended <= h.restarts
}

// current returns the outcome that the ticket's record should have, if any. A new attempt keeps the last one, as not final.
func (h history) current() *pb.Outcome {
	if len(h.outcomes) == 0 {
		return nil
	}
	o := proto.CloneOf(h.outcomes[slices.Max(slices.Collect(maps.Keys(h.outcomes)))])
	o.Final = !h.open()
	return o
}

func (h history) header(attempt uint32) *pb.Header {
	return &pb.Header{Tenant: h.tenant, TicketId: h.id, ConversationId: h.ticket.GetConversationId(), Requester: h.ticket.GetRequester(), Attempt: attempt}
}

// decodeLogged reads an event's personal data back into the message that it was made from.
func decodeLogged(logged, into proto.Message) error {
	text, err := protojson.Marshal(logged)
	if err != nil {
		return err
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, into)
}

// acceptanceFacts say where the ticket's outcomes go, in case its record is lost.
func (a arrival) acceptanceFacts() event.Facts {
	facts := event.Facts{"intake": strconv.FormatUint(a.intake, 10), "verified": a.ticket.Requester.Verified}
	if a.protobuf {
		facts["encoding"] = "protobuf"
	}
	if a.channel != "" {
		facts["channel"] = a.channel
	}
	return facts
}

func envelopeOf(e *pb.Event) envelope {
	intake, _ := strconv.ParseUint(e.Facts["intake"], 10, 64) // ingest wrote it
	return envelope{intake, e.Facts["encoding"] == "protobuf", e.Facts["channel"]}
}
