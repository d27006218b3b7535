package records

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startBus(t *testing.T) *settings.Settings {
	c, err := settings.Load(foldertest.Folder(t, nil))
	must(t, err)
	bustest.Start(t, c, seal.Ingest, seal.Planner, seal.Executor, seal.Audit)
	return c
}

func openRecords(t *testing.T, p *bus.Client) Store {
	r, err := Open(t.Context(), p, bus.TicketRecords)
	must(t, err)
	return r
}

// setCount stores a record, and returns the message that holds it.
func setCount(t *testing.T, r Store, key string, replies uint32) stored {
	t.Helper()
	count := &pb.ReplyCount{}
	must(t, r.Update(t.Context(), "acme", key, count, func() (bool, error) { count.Replies = replies; return true, nil }))
	s, err := r.last(t.Context(), r.subject("acme", KeyDigest(key), count))
	must(t, err)
	return s
}

// publishRaw sends a header that no client library would.
func publishRaw(t *testing.T, c *settings.Settings, subject, header string, data []byte) {
	address, err := bus.Address(c.BusOptions())
	must(t, err)
	parsed, err := url.Parse(address)
	must(t, err)
	pass, err := bus.Password(c.BusOptions(), bus.OpsUser)
	must(t, err)
	conn, err := net.Dial("tcp", parsed.Host)
	must(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "CONNECT {\"user\":%q,\"pass\":%q,\"headers\":true}\r\nSUB done 1\r\nHPUB %s done %d %d\r\n%s%s\r\n",
		bus.OpsUser, pass, subject, len(header), len(header)+len(data), header, data)
	must(t, err)
	for heard, part := "", make([]byte, 4096); !strings.Contains(heard, `"seq"`); {
		n, err := io.ReadAtLeast(conn, part, 1)
		must(t, err)
		heard += string(part[:n])
	}
}

func TestARecordIsGoodOnlyInItsPlace(t *testing.T) {
	c, ctx := startBus(t), t.Context()
	records, ops := openRecords(t, bustest.Join(t, c, seal.Ingest)), bustest.Join(t, c, seal.Ops)
	stream, err := ops.Stream(ctx, bus.TicketRecords.Stream())
	must(t, err)
	// A stand-in for a log that has taken every event, and says that the migration is over.
	must(t, ops.DeleteConsumer(ctx, bus.Audit.Stream(), "acme"))
	audit := bustest.Join(t, c, seal.Audit)
	must(t, bus.Answer(ctx, audit, bus.Evidence, func(context.Context, seal.Verified[*pb.EvidenceQuery]) (*pb.Evidence, error) {
		return &pb.Evidence{Events: []*pb.Event{{}}}, nil
	}))
	must(t, audit.NATS.Flush())
	put := func(t *testing.T, subject string, data []byte, options ...jetstream.PublishOpt) {
		_, err := ops.Publish(ctx, subject, data, options...)
		must(t, err)
	}
	replaces := func(s stored) uint64 {
		record, err := records.open(s)
		must(t, err)
		return record.Message().Replaces
	}
	for name, tamper := range map[string]func(t *testing.T, first, latest stored){
		"unsigned": func(t *testing.T, _, latest stored) {
			data, _ := proto.Marshal(&pb.ReplyCount{Format: 1})
			put(t, latest.Subject, data)
		},
		"blanked":  func(t *testing.T, _, latest stored) { put(t, latest.Subject, nil) },
		"put back": func(t *testing.T, first, _ stored) { put(t, first.Subject, first.Data) },
		"put back on today's condition": func(t *testing.T, first, latest stored) {
			put(t, first.Subject, first.Data, jetstream.WithExpectLastSequencePerSubject(latest.Sequence))
		},
		"put back after a purge": func(t *testing.T, first, _ stored) {
			must(t, stream.Purge(ctx, jetstream.WithPurgeSubject(first.Subject)))
			if _, err := ops.Publish(ctx, first.Subject, first.Data, jetstream.WithExpectLastSequencePerSubject(replaces(first))); !isConflict(err) {
				t.Fatalf("got %v, want its own condition refused", err)
			}
			put(t, first.Subject, first.Data, jetstream.WithExpectLastSequencePerSubject(0))
		},
		"put back with a condition that the server doesn't see": func(t *testing.T, first, _ stored) {
			publishRaw(t, c, first.Subject, fmt.Sprintf("NATS/1.0\r\nA: b\n%s: %d\r\n\r\n", jetstream.ExpectedLastSubjSeqHeader, replaces(first)), first.Data)
		},
		"signed for another key": func(t *testing.T, _, latest stored) {
			sealed, err := records.client.Signer.Seal(&pb.SignedRecord{Subject: latest.Subject + "0", Replaces: latest.Sequence})
			must(t, err)
			data, _ := proto.Marshal(&pb.StoredRecord{Sealed: sealed})
			put(t, latest.Subject, data, jetstream.WithExpectLastSequencePerSubject(latest.Sequence))
		},
		"signed by another store's owner": func(t *testing.T, _, latest stored) {
			planner := &bus.Client{Conn: ops.Conn, Signer: bustest.Join(t, c, seal.Planner).Signer, Keys: ops.Keys}
			must(t, openRecords(t, planner).replace(ctx, latest, &pb.ReplyCount{}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			first, latest := setCount(t, records, name, 1), setCount(t, records, name, 2)
			count := &pb.ReplyCount{}
			must(t, records.Read(ctx, "acme", name, count))
			if count.Replies != 2 {
				t.Fatalf("read %v before any tampering", count)
			}
			tamper(t, first, latest)
			if records.Read(ctx, "acme", name, count) == nil {
				t.Errorf("it was read, as %v", count)
			}
			exported := map[string]string{}
			for msg, err := range openRecords(t, ops).Export(ctx) {
				must(t, err)
				exported[msg.Subject] = string(msg.Data)
			}
			if exported[latest.Subject] != refusedRecord {
				t.Error("a backup would make it good")
			}
			must(t, records.WithFallback(func(_ context.Context, _ Name, m proto.Message) (bool, error) {
				m.(*pb.ReplyCount).Replies = 9
				return true, nil
			}).Read(ctx, "acme", name, count))
			must(t, records.Read(ctx, "acme", name, count))
			if count.Replies != 9 {
				t.Errorf("read %v, want what the fallback left", count)
			}
		})
	}
}

func TestTheFirstReleaseRefusesASignedRecord(t *testing.T) {
	s := setCount(t, openRecords(t, bustest.Join(t, startBus(t), seal.Ingest)), "key", 1)
	bare := &pb.TicketRecord{}
	must(t, proto.Unmarshal(s.Data, bare))
	if CheckFormat(bare.Format, 1) == nil {
		t.Errorf("it would read the format as %d", bare.Format)
	}
}

func TestRecordsOfARetiredKeyAreSignedAgain(t *testing.T) {
	c := startBus(t)
	old := openRecords(t, bustest.Join(t, c, seal.Ingest))
	start := func() Store {
		r := openRecords(t, bustest.Join(t, c, seal.Ingest))
		must(t, r.Resign(t.Context(), "acme", nil))
		return r
	}
	setCount(t, old, "early", 1)
	retired, err := seal.RotateKey(c.Dir, seal.Ingest)
	must(t, err)
	start()
	setCount(t, old, "by an instance that had not restarted yet", 1)
	start()
	must(t, os.Remove(retired))
	records := start()
	for _, key := range []string{"early", "by an instance that had not restarted yet"} {
		count := &pb.ReplyCount{}
		if err := records.Read(t.Context(), "acme", key, count); err != nil || count.Replies != 1 {
			t.Errorf("the record %q is %v, with the error %v", key, count, err)
		}
	}
}
