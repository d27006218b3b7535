// Package audit appends every event to a hash-chained log in SQLite, and answers questions about it.
// It goes on working during a halt.
package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	// systemChain holds what concerns no one tenant. No tenant can have this name.
	systemChain = "_system"
	// batch is how many messages share a commit at most, and how many each consumer holds in memory.
	batch = 64
	// linger is how long a message waits for others to share its fsyncs. No ticket waits for the log.
	linger = 25 * time.Millisecond
)

// An arrival is a message together with what the log will say about it.
type arrival struct {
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

	arrivals := make(chan arrival, batch)
	chains := map[string]string{systemChain: bus.HaltStream}
	for tenant := range h.Config.Tenants {
		chains[tenant] = bus.Audit.Stream()
	}
	for chain, stream := range chains {
		name := chain
		if chain == systemChain {
			name = bus.HaltConsumer
		}
		consumer, err := h.Consumer(ctx, stream, name)
		if err != nil {
			return err
		}
		h.ReportLag(string(bus.Audit), chain, consumer)
		consuming, err := consumer.Consume(func(msg jetstream.Msg) {
			select {
			case arrivals <- arrival{msg, chain, describe(h.Keys, chain, msg)}:
			case <-ctx.Done():
			}
		}, jetstream.PullMaxMessages(batch), jetstream.PullExpiry(2*time.Second))
		if err != nil {
			return err
		}
		defer consuming.Stop()
	}
	if err := answerQuestions(ctx, h, log); err != nil {
		return err
	}
	h.Ready()
	for {
		select {
		case <-ctx.Done():
			return nil
		case first := <-arrivals:
			all, enough := []arrival{first}, time.After(linger)
			for waiting := true; waiting && len(all) < batch; {
				select {
				case next := <-arrivals:
					all = append(all, next)
				case <-enough:
					waiting = false
				}
			}
			commit(context.WithoutCancel(ctx), log, all)
		}
	}
}

// commit acknowledges only what is durable and anchored. An answer that is lost means a repeat, which the log drops.
func commit(ctx context.Context, log *Log, all []arrival) {
	var entries []*pb.AuditEntry
	for _, a := range all {
		entries = append(entries, a.entries...)
	}
	result, answer := "handled", jetstream.Msg.Ack
	if err := log.Append(ctx, entries); err != nil {
		slog.Error("appending to the log; the events wait on the bus", "error", err)
		result, answer = "failed", func(msg jetstream.Msg) error { return msg.NakWithDelay(limit.Postponement) }
	}
	for _, a := range all {
		_ = answer(a.msg)
		telemetry.Messages.WithLabelValues(string(bus.Audit), a.chain, result).Inc()
	}
}

// describe returns the events in a message. For a halt, a resume or a forgery, it writes the event itself.
func describe(keys *seal.Keyring, chain string, msg jetstream.Msg) []*pb.AuditEntry {
	e := &pb.Event{Tenant: chain, At: timestamppb.Now(), Facts: event.Facts{"subject": msg.Subject()}}
	var err error
	switch {
	case chain == systemChain && msg.Subject() != bus.Resume:
		e.Kind, e.Facts["reason"] = string(event.Halted), halt.Reason(msg.Data())
	case chain == systemChain:
		var resume seal.Verified[*pb.Resume]
		if resume, err = seal.Unmarshal[*pb.Resume](keys, msg.Data()); err == nil {
			e.Kind, e.Facts["by"] = string(event.Resumed), resume.Message().By
			e.Facts["halt"] = strconv.FormatUint(resume.Message().HaltSequence, 10)
		}
	default:
		var entries []*pb.AuditEntry
		if entries, err = sent(keys, chain, msg.Data()); err == nil {
			return entries
		}
	}
	if err != nil {
		e.Kind, e.Incident, e.Reason, e.Facts["cause"] = string(event.Refused), true, string(outcome.Unauthentic), err.Error()
	}
	if meta, err := msg.Metadata(); err == nil {
		e.At, e.Facts["sequence"] = timestamppb.New(meta.Timestamp), strconv.FormatUint(meta.Sequence.Stream, 10)
	}
	e.Id = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, e.Facts, e.At.AsTime().UnixNano())))
	return []*pb.AuditEntry{{Service: seal.Audit, Event: e}}
}

func sent(keys *seal.Keyring, chain string, data []byte) (entries []*pb.AuditEntry, err error) {
	verified, err := seal.Unmarshal[*pb.Events](keys, data)
	for _, e := range verified.Message().GetEvents() {
		if e.Tenant != chain {
			return nil, errors.New("the event is about another tenant than its subject")
		}
		if event.Kind(e.Kind) == event.RecordsSigned { // it is about a service, and no part of the tenant's story
			e.Tenant, e.Facts = systemChain, event.Facts{"tenant": chain}
		}
		entries = append(entries, &pb.AuditEntry{Service: verified.Signer(), Event: e})
	}
	return entries, err
}
