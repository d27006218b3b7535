package erasure

import (
	"context"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// shredCopies deletes the messages about some tickets that the bus keeps for a while, and that no service can delete.
func shredCopies(ctx context.Context, core, edge bus.Conn, tenant string, tickets []string) error {
	if len(tickets) == 0 {
		return nil
	}
	for letter, err := range core.DeadLetters(ctx, tenant) {
		if err == nil && holds(tickets, letter.TicketID) {
			err = core.DeleteDeadLetter(ctx, letter)
		}
		if err != nil {
			return err
		}
	}
	for _, kept := range []struct {
		conn            bus.Conn
		stream, subject string
		about           func(*jetstream.RawStreamMsg) []string
	}{
		{core, bus.Samples.Stream(), bus.Samples.Subjects() + tenant + ".>", sampled},
		{edge, bus.OutcomeStream(tenant), ">", answered},
		{edge, bus.ChannelStream(tenant), bus.Outbox.Subject("*", "*"), parcelled},
	} {
		for msg, err := range kept.conn.CatchUp(ctx, kept.stream, kept.subject) {
			if err == nil && slices.ContainsFunc(kept.about(msg), func(id string) bool { return holds(tickets, id) }) {
				err = kept.conn.SecureDelete(ctx, kept.stream, msg.Sequence)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// sampled names all of an intent's samples, which go together since only the extractor could sign the rest. More will come.
func sampled(msg *jetstream.RawStreamMsg) (tickets []string) {
	for _, r := range records.Unverified(msg.Data, &pb.Samples{}).Requests {
		tickets = append(tickets, r.Header.GetTicketId())
	}
	return tickets
}

func answered(msg *jetstream.RawStreamMsg) []string {
	o, unmarshal := &pb.Outcome{}, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal
	if strings.Contains(msg.Header.Get("Content-Type"), "proto") {
		unmarshal = proto.Unmarshal
	}
	_ = unmarshal(msg.Data, o) // ingest wrote it
	return []string{o.TicketId}
}

func parcelled(msg *jetstream.RawStreamMsg) []string {
	return []string{seal.Unverified[*pb.Parcel](msg.Data).TicketId}
}
