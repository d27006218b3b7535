package bus

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const subjectHeader, reasonHeader = "Interlock-Subject", "Interlock-Reason"

// A DeadLetter is a message that a stage gave up on. It may be a forgery, so its TicketID is unverified.
type DeadLetter struct {
	ID       uint64    `json:"id"`
	At       time.Time `json:"at"`
	Tenant   string    `json:"tenant"`
	TicketID string    `json:"ticket_id"`
	Attempt  uint32    `json:"attempt"`
	// Queue is "channel" for an outcome that could not be delivered.
	Queue  string `json:"queue"`
	Reason string `json:"reason"`
}

// AddDeadLetter keeps a message that will not be tried again, for an operator to look at.
func (c Conn) AddDeadLetter(ctx context.Context, tenant string, msg jetstream.Msg, why string) error {
	const roomForHeaders = 1 << 10
	_, err := c.PublishMsg(ctx, &nats.Msg{
		Subject: DeadSubjects + tenant,
		Header:  nats.Header{subjectHeader: {msg.Subject()}, reasonHeader: {why}},
		Data:    msg.Data()[:min(len(msg.Data()), int(c.NATS.MaxPayload())-roomForHeaders)],
	})
	if err != nil {
		return fmt.Errorf("storing a dead letter: %w", err)
	}
	return nil
}

// DeadLetters yields the dead letters of a tenant, or of all tenants for "*", oldest first. Only ops may read them.
func (c Conn) DeadLetters(ctx context.Context, tenant string) iter.Seq2[DeadLetter, error] {
	return func(yield func(DeadLetter, error) bool) {
		for msg, err := range c.Messages(ctx, deadStream, DeadSubjects+tenant) {
			if err != nil {
				yield(DeadLetter{}, err)
				return
			}
			if !yield(deadLetter(msg), nil) {
				return
			}
		}
	}
}

func deadLetter(msg *jetstream.RawStreamMsg) DeadLetter {
	subject := msg.Header.Get(subjectHeader)
	h := seal.Unverified[*pb.Claim](msg.Data).GetHeader() // every queue's messages have their header where a Claim has
	if strings.HasPrefix(subject, ChannelSubjects) {
		h = &pb.Header{TicketId: seal.Unverified[*pb.Parcel](msg.Data).TicketId}
	}
	queue, _, _ := strings.Cut(strings.TrimPrefix(subject, "interlock."), ".")
	return DeadLetter{
		ID: msg.Sequence, At: msg.Time, Tenant: strings.TrimPrefix(msg.Subject, DeadSubjects),
		TicketID: strings.ToValidUTF8(h.GetTicketId(), ""), Attempt: h.GetAttempt(), Queue: queue, Reason: msg.Header.Get(reasonHeader),
	}
}

// DeleteDeadLetter deletes a dead letter.
func (c Conn) DeleteDeadLetter(ctx context.Context, letter DeadLetter) error {
	return c.SecureDelete(ctx, deadStream, letter.ID)
}
