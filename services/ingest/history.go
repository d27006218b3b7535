package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A history is what the audit log has of a ticket. After a crash, the log may have its events in another order than they happened.
type history struct {
	tenant, id string
	// ticket is nil if the ticket was erased or never accepted. An agent's reply, for one, is never accepted.
	ticket *pb.Ticket
	origin origin
	// outcomes holds each outcome by its seq.
	outcomes map[uint32]*pb.Outcome
	// found holds the slots that the extractor found in each attempt.
	found []*pb.State
	// restarts counts the attempts after the first.
	restarts         uint32
	released, erased bool
}

func newHistory(tenant, id string) history {
	return history{tenant: tenant, id: id, outcomes: map[uint32]*pb.Outcome{}}
}

func readHistory(ctx context.Context, log records.LogReader, tenant, id string) (history, error) {
	h := newHistory(tenant, id)
	events, err := log(ctx, &pb.EvidenceQuery{Tenant: tenant, About: &pb.EvidenceQuery_TicketId{TicketId: id}})
	if err != nil {
		return h, fmt.Errorf("reading a ticket's history in the audit log: %w", err)
	}
	for _, e := range events {
		if err := h.add(e); err != nil {
			return h, fmt.Errorf("decoding a ticket's history in the audit log: %w", err)
		}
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
		if h.ticket != nil || h.erased { // a bus that has lost its records accepts an id again, and that starts a new history
			*h = newHistory(h.tenant, h.id)
		}
		h.origin = originOfEvent(e)
		h.ticket = &pb.Ticket{}
		return decodeLogged(e.Personal, h.ticket)
	case kind == event.Understood:
		found := &pb.State{}
		h.found = append(h.found, found)
		return decodeLogged(e.Personal.Fields["found"], found)
	case kind == event.Outcome:
		if h.ticket == nil {
			h.origin = originOfEvent(e)
		}
		o := &pb.Outcome{}
		if err := decodeLogged(e.Personal.Fields["outcome"], o); err != nil {
			return err
		}
		h.outcomes[o.Seq] = o
	}
	return nil
}

// isOpen reports whether an attempt has yet to end. Each attempt has one final outcome.
func (h history) isOpen() bool {
	var ended uint32
	for _, o := range h.outcomes {
		if o.Final {
			ended++
		}
	}
	return ended <= h.restarts
}

// latestOutcome returns the outcome that the ticket's record should have, if any.
// During a new attempt, that is the last attempt's outcome, marked as not final.
func (h history) latestOutcome() *pb.Outcome {
	if len(h.outcomes) == 0 {
		return nil
	}
	lastSeq := slices.Max(slices.Collect(maps.Keys(h.outcomes)))
	o := proto.CloneOf(h.outcomes[lastSeq])
	o.Final = !h.isOpen()
	return o
}

func (h history) header(attempt uint32) *pb.Header {
	return &pb.Header{
		Tenant:         h.tenant,
		TicketId:       h.id,
		ConversationId: h.ticket.GetConversationId(),
		Requester:      h.ticket.GetRequester(),
		Attempt:        attempt,
	}
}

// decodeLogged reads an event's personal data back into the message that it was made from.
func decodeLogged(logged, into proto.Message) error {
	text, err := protojson.Marshal(logged)
	if err != nil {
		return err
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, into)
}
