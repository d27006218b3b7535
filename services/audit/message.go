package audit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// entriesFor returns what the log will have for a message: the events in it or, for a halt, a resume or a forgery,
// an event that the audit service writes itself.
func entriesFor(keys *seal.Keyring, chain string, msg jetstream.Msg) []*pb.AuditEntry {
	if chain == systemChain {
		return ownEntry(chain, msg, haltOrResumeEvent(keys, msg))
	}
	entries, err := signedEntries(keys, chain, msg.Data())
	if err != nil {
		return ownEntry(chain, msg, refusedEvent(err))
	}
	return entries
}

// signedEntries returns the events that a service has signed and sent to a tenant's subject.
func signedEntries(keys *seal.Keyring, tenant string, data []byte) ([]*pb.AuditEntry, error) {
	verified, err := seal.Unmarshal[*pb.Events](keys, data)
	if err != nil {
		return nil, err
	}
	var entries []*pb.AuditEntry
	for _, e := range verified.Message().GetEvents() {
		if e.Tenant != tenant {
			return nil, errors.New("the event is about another tenant than its subject")
		}
		if event.Kind(e.Kind) == event.RecordsSigned { // it is about a service, and not about any of the tenant's tickets
			e.Tenant = systemChain
			e.Facts = event.Facts{"tenant": tenant}
		}
		entries = append(entries, &pb.AuditEntry{Service: verified.Signer(), Event: e})
	}
	return entries, nil
}

// haltOrResumeEvent describes a message of the halt stream. A halt needs no signature, and a resume does.
func haltOrResumeEvent(keys *seal.Keyring, msg jetstream.Msg) *pb.Event {
	if msg.Subject() != bus.Resume {
		return &pb.Event{Kind: string(event.Halted), Facts: event.Facts{"reason": halt.Reason(msg.Data())}}
	}
	verified, err := seal.Unmarshal[*pb.Resume](keys, msg.Data())
	if err != nil {
		return refusedEvent(err)
	}
	resume := verified.Message()
	return &pb.Event{
		Kind:  string(event.Resumed),
		Facts: event.Facts{"by": resume.By, "halt": strconv.FormatUint(resume.HaltSequence, 10)},
	}
}

func refusedEvent(cause error) *pb.Event {
	return &pb.Event{
		Kind:     string(event.Refused),
		Incident: true,
		Reason:   string(outcome.Unauthentic),
		Facts:    event.Facts{"cause": cause.Error()},
	}
}

// ownEntry completes an event of the audit service's own. Its time and id come from the message, so a redelivery is a repeat.
func ownEntry(chain string, msg jetstream.Msg, e *pb.Event) []*pb.AuditEntry {
	e.Tenant = chain
	e.At = timestamppb.Now()
	e.Facts["subject"] = msg.Subject()
	if meta, err := msg.Metadata(); err == nil {
		e.At = timestamppb.New(meta.Timestamp)
		e.Facts["sequence"] = strconv.FormatUint(meta.Sequence.Stream, 10)
	}
	e.Id = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, e.Facts, e.At.AsTime().UnixNano())))
	return []*pb.AuditEntry{{Service: seal.Audit, Event: e}}
}
