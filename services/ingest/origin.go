package ingest

import (
	"strconv"

	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An origin says how a ticket came, and so how its outcomes go back. The ticket's record and the audit log both keep it.
type origin struct {
	// sequence is the message's place in the intake.
	sequence uint64
	protobuf bool
	// channel is empty for a ticket that was published straight to the bus.
	channel string
}

func (o origin) storeIn(r *pb.TicketRecord) {
	r.IntakeSequence = o.sequence
	r.Protobuf = o.protobuf
	r.Channel = o.channel
}

func originOfRecord(r *pb.TicketRecord) origin {
	return origin{sequence: r.IntakeSequence, protobuf: r.Protobuf, channel: r.Channel}
}

func (o origin) facts() event.Facts {
	facts := event.Facts{"intake": strconv.FormatUint(o.sequence, 10)}
	if o.protobuf {
		facts["encoding"] = "protobuf"
	}
	if o.channel != "" {
		facts["channel"] = o.channel
	}
	return facts
}

func originOfEvent(e *pb.Event) origin {
	sequence, _ := strconv.ParseUint(e.Facts["intake"], 10, 64) // ingest wrote this fact, so it is a number
	return origin{sequence: sequence, protobuf: e.Facts["encoding"] == "protobuf", channel: e.Facts["channel"]}
}
