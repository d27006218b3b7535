// Package audit appends every event to a tamper-evident log in SQLite, and answers questions about it.
// It goes on working during a halt.
//
//   - An event is one decision that a service reports. An entry is an event together with the service that signed it.
//   - A chain is one tenant's entries in order, each with a hash that covers the one before. The chain _system has the
//     events that concern no single tenant.
//   - A head is the sequence number and hash at the end of a chain. The service signs all heads after every commit.
//   - The anchor is a copy of the signed heads in a file outside the database, so that a shortened chain shows.
//   - Personal data is stored encrypted beside the chain, which covers only its digest. So it can be erased, and the chain
//     still verifies.
package audit

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/tenant/hosting"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	// systemChain holds what concerns no single tenant. No tenant can have this name.
	systemChain = "_system"
	// batchSize is how many messages share a commit at most, and how many each consumer holds in memory.
	batchSize = 64
	// batchWait is how long a message waits for others to share its commit. No ticket waits for the log.
	batchWait = 25 * time.Millisecond
)

// A delivery is a message from the bus, with the entries that the log will have for it.
type delivery struct {
	msg     jetstream.Msg
	chain   string
	entries []*pb.AuditEntry
}

// Run is the audit service. It doesn't use the stage runner, because it ignores the halt and commits in batches.
func Run(ctx context.Context, h *hosting.Host) error {
	log, err := Open(ctx, h.Config.Dir, h.Signer, h.Keys)
	if err != nil {
		return err
	}
	defer log.Close()

	chains := []string{systemChain}
	for tenant := range h.Config.Tenants {
		chains = append(chains, tenant)
	}
	deliveries := make(chan delivery, batchSize)
	for _, chain := range chains {
		consuming, err := consume(ctx, h, chain, deliveries)
		if err != nil {
			return fmt.Errorf("consuming the events of %s: %w", chain, err)
		}
		defer consuming.Stop()
	}
	if err := answerQuestions(ctx, h, log); err != nil {
		return fmt.Errorf("subscribing to questions about the log: %w", err)
	}
	h.Ready()

	for {
		select {
		case <-ctx.Done():
			return nil
		case first := <-deliveries:
			commit(context.WithoutCancel(ctx), log, collectBatch(first, deliveries))
		}
	}
}

// consume passes on the messages for one chain: a tenant's events or, for the system chain, halts and resumes.
func consume(ctx context.Context, h *hosting.Host, chain string, deliveries chan<- delivery) (jetstream.ConsumeContext, error) {
	stream, name := bus.Audit.Stream(), chain
	if chain == systemChain {
		stream, name = bus.HaltStream, bus.HaltConsumer
	}
	consumer, err := h.Consumer(ctx, stream, name)
	if err != nil {
		return nil, err
	}
	h.ReportLag(string(bus.Audit), chain, consumer)
	deliver := func(msg jetstream.Msg) {
		select {
		case deliveries <- delivery{msg: msg, chain: chain, entries: entriesFor(h.Keys, chain, msg)}:
		case <-ctx.Done():
		}
	}
	return consumer.Consume(deliver, jetstream.PullMaxMessages(batchSize), jetstream.PullExpiry(2*time.Second))
}

// collectBatch returns first, and whatever follows it within batchWait.
func collectBatch(first delivery, more <-chan delivery) []delivery {
	batch := []delivery{first}
	deadline := time.After(batchWait)
	for len(batch) < batchSize {
		select {
		case next := <-more:
			batch = append(batch, next)
		case <-deadline:
			return batch
		}
	}
	return batch
}

// commit acknowledges messages only once their entries are durable and anchored.
// If an acknowledgement is lost, the message comes again, and the log drops the repeat.
func commit(ctx context.Context, log *Log, batch []delivery) {
	var entries []*pb.AuditEntry
	for _, d := range batch {
		entries = append(entries, d.entries...)
	}
	if err := log.Append(ctx, entries); err != nil {
		slog.Error("appending to the log; the events wait on the bus", "error", err)
		for _, d := range batch {
			_ = d.msg.NakWithDelay(limit.PostponeDelay)
			telemetry.Messages.WithLabelValues(string(bus.Audit), d.chain, "failed").Inc()
		}
		return
	}
	for _, d := range batch {
		_ = d.msg.Ack()
		telemetry.Messages.WithLabelValues(string(bus.Audit), d.chain, "handled").Inc()
	}
}
