package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Owners are the services' own parts of a backup and of a restore.
type Owners struct {
	SnapshotLedger func(ctx context.Context, c *settings.Settings, path string) error
	SnapshotLog    func(ctx context.Context, dir, path string) (heads []byte, err error)

	PrepareLog     func(ctx context.Context, dir, path string, heads []byte) (install func() error, err error)
	ErasedSince    func(ctx context.Context, dir string, since time.Time) (byTenant map[string][]string, err error)
	RestoreLedger  func(ctx context.Context, c *settings.Settings, path string, erased map[string][]string) error
	RestoreRecords func(ctx context.Context, ops *bus.Client, tenant string, erased []string) (unfinished int, err error)
	// OpenWitness and VouchForRecord check ingest's records in a backup of format 1.
	OpenWitness    func(dir string) (witness records.Witness, release func() error)
	VouchForRecord records.Vouch
}

// stores lists those that a backup holds.
var stores = []bus.RecordStream{bus.TicketRecords, bus.Skills}

// auditPatience bounds the wait for the log to have the events that are on the bus.
const auditPatience = 5 * time.Minute

// Take writes a backup to a new file, which appears only once it is whole.
func Take(ctx context.Context, c *settings.Settings, ops *bus.Client, owners Owners, path string) (m Manifest, err error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return m, errors.Join(fmt.Errorf("%s exists, and a backup overwrites nothing; choose another name", path), err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".backup-")
	if err != nil {
		return m, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return m, err
	}
	m = Manifest{Format: format, TakenAt: time.Now().UTC(), Intakes: map[string]uint64{}, Halts: map[string]string{}}
	whole := filepath.Join(scratch, "backup.zip")
	if err := create(whole, func(file io.Writer) error {
		t := taking{writer{zip.NewWriter(file), m.TakenAt}, &m, c, ops, owners, scratch}
		// The stores are copied in the order in which a ticket reaches them, so each knows all that the one before relies on.
		for _, step := range []func(context.Context) error{t.intakes, t.records, t.ledger, t.log, t.describe} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return t.Close()
	}); err != nil {
		return m, err
	}
	return m, os.Rename(whole, path)
}

type taking struct {
	writer
	manifest *Manifest
	config   *settings.Settings
	ops      *bus.Client
	owners   Owners
	scratch  string
}

func eachEdge(c *settings.Settings, do func(tenant string, edge bus.Conn) error) error {
	for _, tenant := range c.TenantNames {
		edge, err := bus.ConnectEdge(c.BusOptions(), tenant)
		if err != nil {
			return err
		}
		err = do(tenant, edge)
		if edge.Close(); err != nil {
			return fmt.Errorf("the tenant %s: %w", tenant, err)
		}
	}
	return nil
}

// intakes leaves out the channels' outboxes, whose replies a restore would send a second time.
func (t taking) intakes(ctx context.Context) error {
	return eachEdge(t.config, func(tenant string, edge bus.Conn) error {
		lane := func(l bus.Lane) stored { return edge.Messages(ctx, bus.ChannelStream(tenant), l.Subject("*", "*")) }
		if err := t.messages(intakeEntry(tenant), edge.Messages(ctx, bus.TicketStream(tenant), ">")); err != nil {
			return err
		}
		return t.messages(parcelsEntry(tenant), lane(bus.Waiting), lane(bus.Returns))
	})
}

func (t taking) records(ctx context.Context) error {
	var all []stored
	for _, store := range stores {
		records, err := records.Open(ctx, t.ops, store)
		if err != nil {
			return err
		}
		all = append(all, records.Export(ctx))
	}
	return t.messages(recordsEntry, all...)
}

func (t taking) ledger(ctx context.Context) error {
	path := filepath.Join(t.scratch, ledgerEntry)
	if err := t.owners.SnapshotLedger(ctx, t.config, path); err != nil {
		return err
	}
	return t.file(ledgerEntry, path)
}

func (t taking) log(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, auditPatience)
	defer cancel()
	if err := t.ops.Await(waiting); err != nil {
		return fmt.Errorf("waiting for the audit log to catch up: %w", err)
	}
	path := filepath.Join(t.scratch, logEntry)
	heads, err := t.owners.SnapshotLog(ctx, t.config.Dir, path)
	if err == nil {
		err = t.entry(headsEntry, func(to io.Writer) error { _, err := to.Write(heads); return err })
	}
	if err != nil {
		return err
	}
	return t.file(logEntry, path)
}

func (t taking) describe(ctx context.Context) error {
	halts, err := halt.InForce(ctx, t.ops)
	if err != nil {
		return err
	}
	for _, s := range halts {
		t.manifest.Halts[string(s.Scope)] = s.Reason
	}
	if err := eachEdge(t.config, func(tenant string, edge bus.Conn) (err error) {
		t.manifest.Intakes[tenant], err = lastSequence(ctx, edge, bus.TicketStream(tenant))
		return err
	}); err != nil {
		return err
	}
	return t.entry(manifestEntry, func(to io.Writer) error { return json.NewEncoder(to).Encode(t.manifest) })
}

// lastSequence is 0 for a stream that has never been used.
func lastSequence(ctx context.Context, conn bus.Conn, stream string) (uint64, error) {
	s, err := conn.Stream(ctx, stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return s.CachedInfo().State.LastSeq, nil
}
