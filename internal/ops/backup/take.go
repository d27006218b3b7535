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

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// auditTimeout bounds the wait for the audit log to store the events that are on the bus.
const auditTimeout = 5 * time.Minute

// Take writes a backup to a new file, which appears only once it is whole.
func Take(ctx context.Context, c *settings.Settings, ops *bus.Client, owners Owners, path string) (Manifest, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, errors.Join(fmt.Errorf("%s exists, and a backup overwrites nothing; choose another name", path), err)
	}
	// The temporary folder is beside the file, because a rename can't cross file systems.
	tempDir, err := os.MkdirTemp(filepath.Dir(path), ".backup-")
	if err != nil {
		return Manifest{}, fmt.Errorf("making a temporary folder beside the backup: %w", err)
	}
	defer os.RemoveAll(tempDir)
	tempDir, err = filepath.Abs(tempDir)
	if err != nil {
		return Manifest{}, fmt.Errorf("finding the temporary folder: %w", err)
	}

	backup := &copier{
		config: c, ops: ops, owners: owners, tempDir: tempDir,
		manifest: Manifest{Format: format, TakenAt: time.Now().UTC(), Intakes: map[string]uint64{}, Halts: map[string]string{}},
	}
	tempFile := filepath.Join(tempDir, "backup.zip")
	if err := createFile(tempFile, func(file io.Writer) error { return backup.writeArchive(ctx, file) }); err != nil {
		return Manifest{}, err
	}
	if err := os.Rename(tempFile, path); err != nil {
		return Manifest{}, fmt.Errorf("moving the backup into place: %w", err)
	}
	return backup.manifest, nil
}

// A copier is one backup in progress.
type copier struct {
	config   *settings.Settings
	ops      *bus.Client
	owners   Owners
	tempDir  string
	archive  archiveWriter
	manifest Manifest
}

// writeArchive copies the stores in the order in which a ticket reaches them. A ticket that moves on during the backup
// is therefore in the copy of a later store, and is never missed.
func (c *copier) writeArchive(ctx context.Context, file io.Writer) error {
	c.archive = archiveWriter{Writer: zip.NewWriter(file), modified: c.manifest.TakenAt}
	for _, step := range []func(context.Context) error{c.copyAccounts, c.copyRecords, c.copyLedger, c.copyLog, c.writeManifest} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := c.archive.Close(); err != nil {
		return fmt.Errorf("finishing the backup's file: %w", err)
	}
	return nil
}

// copyAccounts copies each tenant's intake and channels. It leaves out the channels' outboxes, whose replies a restore
// would send a second time.
func (c *copier) copyAccounts(ctx context.Context) error {
	return forEachTenant(c.config, func(tenant string, account bus.Conn) error {
		if err := c.archive.addMessages(intakeEntry(tenant), account.Messages(ctx, bus.TicketStream(tenant), ">")); err != nil {
			return err
		}
		waiting := account.Messages(ctx, bus.ChannelStream(tenant), bus.Waiting.Subject("*", "*"))
		returns := account.Messages(ctx, bus.ChannelStream(tenant), bus.Returns.Subject("*", "*"))
		return c.archive.addMessages(channelsEntry(tenant), waiting, returns)
	})
}

func (c *copier) copyRecords(ctx context.Context) error {
	var exports []storedMessages
	for _, stream := range recordStreams {
		store, err := records.Open(ctx, c.ops, stream)
		if err != nil {
			return err
		}
		exports = append(exports, store.Export(ctx))
	}
	return c.archive.addMessages(recordsEntry, exports...)
}

func (c *copier) copyLedger(ctx context.Context) error {
	path := filepath.Join(c.tempDir, ledgerEntry)
	if err := c.owners.SnapshotLedger(ctx, c.config, path); err != nil {
		return fmt.Errorf("copying the ledger: %w", err)
	}
	return c.archive.addFile(ledgerEntry, path)
}

func (c *copier) copyLog(ctx context.Context) error {
	waitCtx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	if err := c.ops.Await(waitCtx); err != nil {
		return fmt.Errorf("waiting for the audit log to catch up: %w", err)
	}
	path := filepath.Join(c.tempDir, logEntry)
	heads, err := c.owners.SnapshotLog(ctx, c.config.Dir, path)
	if err != nil {
		return fmt.Errorf("copying the audit log: %w", err)
	}
	if err := c.archive.addBytes(headsEntry, heads); err != nil {
		return err
	}
	return c.archive.addFile(logEntry, path)
}

// writeManifest comes last, so that the intakes' sequences are past every one that the copied stores mention.
func (c *copier) writeManifest(ctx context.Context) error {
	halts, err := halt.InForce(ctx, c.ops)
	if err != nil {
		return fmt.Errorf("reading the halts: %w", err)
	}
	for _, state := range halts {
		c.manifest.Halts[string(state.Scope)] = state.Reason
	}
	err = forEachTenant(c.config, func(tenant string, account bus.Conn) error {
		last, err := lastSequence(ctx, account, bus.TicketStream(tenant))
		c.manifest.Intakes[tenant] = last
		return err
	})
	if err != nil {
		return err
	}
	return c.archive.addEntry(manifestEntry, func(entry io.Writer) error { return json.NewEncoder(entry).Encode(c.manifest) })
}
