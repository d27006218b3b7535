// Package backup copies all that the services have stored into one file, while they run, and restores it.
//
// The file is a zip, called the archive, and format.go lists its entries. They are copies of:
//
//   - each tenant's intake: the stream of tickets that ingest has not read yet
//   - the work that is queued for each tenant's channels, except replies
//   - the records: the signed state that ingest and the planner keep on the bus
//   - the executor's ledger, and the audit log with its signed heads
//   - the halts in force
package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Owners holds the steps of a backup and of a restore that only the service which owns a store can take.
// Wherever erased tickets are passed in a map, its key is the tenant.
type Owners struct {
	// SnapshotLedger and SnapshotLog write a consistent copy of their database to path.
	SnapshotLedger func(ctx context.Context, c *settings.Settings, path string) error
	SnapshotLog    func(ctx context.Context, dir, path string) (heads []byte, err error)

	// PrepareLog verifies the copy of the audit log at path. Nothing changes until install is called.
	PrepareLog func(ctx context.Context, dir, path string, heads []byte) (install func() error, err error)
	// ErasedSince lists the tickets that were erased after the backup, so that the restore doesn't bring them back.
	ErasedSince   func(ctx context.Context, dir string, since time.Time) (byTenant map[string][]string, err error)
	RestoreLedger func(ctx context.Context, c *settings.Settings, path string, erased map[string][]string) error
	// RestoreRecords runs once ingest's records are on the bus. It arranges for the unfinished tickets to go to people.
	RestoreRecords func(ctx context.Context, ops *bus.Client, tenant string, erased []string) (unfinished int, err error)

	// OpenLogReader opens the restored audit log, and CheckTicketRecord checks one of ingest's records against it.
	// The check is needed only for a backup of format 1, in which those records are unsigned.
	OpenLogReader     func(dir string) (log records.LogReader, release func() error)
	CheckTicketRecord records.MigrationCheck
}

// recordStreams lists the streams of records that a backup holds. Samples are left out, because new ones soon replace them.
var recordStreams = []bus.RecordStream{bus.TicketRecords, bus.Skills}

// forEachTenant calls do with a connection to each tenant's own account on the bus, where its intake and channels are.
func forEachTenant(c *settings.Settings, do func(tenant string, account bus.Conn) error) error {
	for _, tenant := range c.TenantNames {
		account, err := bus.ConnectEdge(c.BusOptions(), tenant)
		if err != nil {
			return fmt.Errorf("logging in to the account of the tenant %s: %w", tenant, err)
		}
		err = do(tenant, account)
		account.Close()
		if err != nil {
			return fmt.Errorf("the tenant %s: %w", tenant, err)
		}
	}
	return nil
}

// lastSequence returns the number that a stream gave its latest message, or 0 if it has never been used.
func lastSequence(ctx context.Context, conn bus.Conn, name string) (uint64, error) {
	stream, err := conn.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, fmt.Errorf("opening the stream %s: %w", name, err)
	}
	return stream.CachedInfo().State.LastSeq, nil
}
