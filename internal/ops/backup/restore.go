package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// A Restored says what a restore brought back.
type Restored struct {
	TakenAt time.Time `json:"taken_at"`
	// Unfinished counts the tickets that go to people after the resume. One that ingest was reading during the backup
	// may count twice.
	Unfinished int `json:"unfinished"`
}

// Restore fills a new bus from a backup, and leaves it halted. A ledger or an audit log that has survived is kept, since
// it is newer than the backup's. Whatever can be refused is refused before the first change.
func Restore(ctx context.Context, c *compiled.Folder, ops *bus.Client, owners Owners, path string) (Restored, error) {
	archive, err := openArchive(path)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	if err := os.MkdirAll(c.Path("data"), 0o700); err != nil {
		return Restored{}, fmt.Errorf("making the data folder: %w", err)
	}
	tempDir, err := os.MkdirTemp(c.Path("data"), ".restore-")
	if err != nil {
		return Restored{}, fmt.Errorf("making a temporary folder: %w", err)
	}
	defer os.RemoveAll(tempDir)

	r := &restorer{archive: archive, config: c, ops: ops, owners: owners, tempDir: tempDir}
	if err := r.prepare(ctx); err != nil {
		return Restored{}, err
	}
	for _, step := range []func(context.Context) error{r.begin, r.restoreDatabases, r.restoreRecords, r.restoreAccounts, r.finish} {
		if err := step(ctx); err != nil {
			return Restored{}, fmt.Errorf("%w; the restore is unfinished, so don't resume: %s", err, r.howToStartAgain())
		}
	}
	return Restored{TakenAt: archive.manifest.TakenAt, Unfinished: r.unfinished}, nil
}

// A restorer is one restore in progress.
type restorer struct {
	archive *archiveReader
	config  *compiled.Folder
	ops     *bus.Client
	owners  Owners
	tempDir string

	// installLog puts the verified copy of the audit log in its place.
	installLog func() error
	// versionsLeft counts, for each subject, the archive's versions of that record which the import has not passed yet.
	// A record that changed during the backup has several, and only the last is restored.
	versionsLeft map[string]int
	// erased lists, by tenant, the tickets that were erased after the backup.
	erased     map[string][]string
	unfinished int
}

func (r *restorer) howToStartAgain() string {
	if r.config.Bus.URL == "" {
		return "move data/bus aside, and restore again"
	}
	return "give the NATS servers empty storage, and restore again"
}

// prepare makes every check, and writes only to the temporary folder.
func (r *restorer) prepare(ctx context.Context) error {
	for tenant := range yamlfile.Sorted(r.archive.manifest.Intakes) {
		if r.config.Tenants[tenant] == nil {
			return fmt.Errorf("the backup has the tenant %q, and this folder doesn't; bring its configuration", tenant)
		}
	}
	if err := r.checkNoServiceRuns(ctx); err != nil {
		return err
	}
	if err := r.checkBusIsNew(ctx); err != nil {
		return err
	}
	if err := r.checkRecords(); err != nil {
		return err
	}
	return r.prepareDatabases(ctx)
}

func (r *restorer) checkNoServiceRuns(ctx context.Context) error {
	running, err := service.Census(ctx, r.ops.Conn, time.Second, nil)
	if err != nil {
		return fmt.Errorf("asking which services run: %w", err)
	}
	if len(running) > 0 {
		return errors.New("stop every service before a restore; see `interlock status`")
	}
	return nil
}

// checkBusIsNew refuses a bus that has ever held a record or a ticket, since the backup's could contradict those.
func (r *restorer) checkBusIsNew(ctx context.Context) error {
	for _, stream := range recordStreams {
		if err := r.checkUnused(ctx, r.ops.Conn, stream.Stream()); err != nil {
			return err
		}
	}
	return forEachTenant(r.config.Settings, func(tenant string, account bus.Conn) error {
		return r.checkUnused(ctx, account, bus.TicketStream(tenant))
	})
}

func (r *restorer) checkUnused(ctx context.Context, conn bus.Conn, stream string) error {
	last, err := lastSequence(ctx, conn, stream)
	if err != nil {
		return err
	}
	if last > 0 {
		return fmt.Errorf("the bus has been used, and a restore needs a new one; %s", r.howToStartAgain())
	}
	return nil
}

// prepareDatabases extracts the ledger and the audit log, and has the log verified.
func (r *restorer) prepareDatabases(ctx context.Context) error {
	heads, err := fs.ReadFile(r.archive, headsEntry)
	if err != nil {
		return fmt.Errorf("reading %s: %w", headsEntry, err)
	}
	for _, name := range []string{logEntry, ledgerEntry} {
		if err := r.archive.extract(name, r.extracted(name)); err != nil {
			return err
		}
	}
	r.installLog, err = r.owners.PrepareLog(ctx, r.config.Dir, r.extracted(logEntry), heads)
	return err // a refusal, which tells the operator what to do
}

// extracted returns the path to which an entry is extracted.
func (r *restorer) extracted(name string) string { return filepath.Join(r.tempDir, name) }

// begin halts the bus before it is filled, so that no service works on a restore that was broken off.
func (r *restorer) begin(ctx context.Context) error {
	if err := r.ops.DeclareCore(ctx, r.config.BusOptions()); err != nil {
		return err
	}
	return r.halt(ctx, bus.Halt, "a restore has begun and not finished; don't resume")
}

func (r *restorer) restoreDatabases(ctx context.Context) error {
	if err := r.installLog(); err != nil {
		return fmt.Errorf("installing the audit log: %w", err)
	}
	erased, err := r.owners.ErasedSince(ctx, r.config.Dir, r.archive.manifest.TakenAt)
	if err != nil {
		return fmt.Errorf("finding what was erased after the backup: %w", err)
	}
	r.erased = erased
	if err := r.owners.RestoreLedger(ctx, r.config.Settings, r.extracted(ledgerEntry), erased); err != nil {
		return fmt.Errorf("restoring the ledger: %w", err)
	}
	return nil
}

// finish brings back the halts of single tenants and tools, and then halts everything with the restore as the reason.
func (r *restorer) finish(ctx context.Context) error {
	for subject, reason := range yamlfile.Sorted(r.archive.manifest.Halts) {
		// This also keeps an edited manifest from publishing on a subject that is no halt's.
		if !strings.HasPrefix(subject, bus.Halt+".") {
			continue
		}
		if err := r.halt(ctx, subject, reason); err != nil {
			return err
		}
	}
	return r.halt(ctx, bus.Halt, "restored from the backup of "+r.archive.manifest.TakenAt.Format(time.RFC3339))
}

func (r *restorer) halt(ctx context.Context, subject, reason string) error {
	if _, err := r.ops.Publish(ctx, subject, []byte(reason)); err != nil {
		return fmt.Errorf("publishing a halt: %w", err)
	}
	return nil
}
