package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// A Restored says what a restore brought back.
type Restored struct {
	TakenAt time.Time `json:"taken_at"`
	// Unfinished tickets go to people after the resume. One that was just being read may count twice.
	Unfinished int `json:"unfinished"`
}

// Restore fills a new bus from a backup, and leaves it halted. A ledger or a log that has survived is kept, since it knows more.
// Whatever can be refused is refused before the first change.
func Restore(ctx context.Context, c *compiled.Folder, ops *bus.Client, owners Owners, path string) (Restored, error) {
	archive, err := open(path)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	if err := os.MkdirAll(c.Path("data"), 0o700); err != nil {
		return Restored{}, err
	}
	scratch, err := os.MkdirTemp(c.Path("data"), ".restore-")
	if err != nil {
		return Restored{}, err
	}
	defer os.RemoveAll(scratch)
	r := &restoring{reader: archive, config: c, ops: ops, owners: owners, scratch: scratch}
	if err := r.prepare(ctx); err != nil {
		return Restored{}, err
	}
	for _, step := range []func(context.Context) error{r.begin, r.databases, r.records, r.intakes, r.finish} {
		if err := step(ctx); err != nil {
			return Restored{}, fmt.Errorf("%w; the restore is unfinished, so don't resume: %s", err, r.startAfresh())
		}
	}
	return Restored{archive.TakenAt, r.unfinished}, nil
}

type restoring struct {
	*reader
	config  *compiled.Folder
	ops     *bus.Client
	owners  Owners
	scratch string

	installLog func() error
	erased     map[string][]string
	unfinished int
	// versions counts the backup's records on each subject. Only the last is restored.
	versions map[string]int
}

func (r *restoring) startAfresh() string {
	if r.config.Bus.URL == "" {
		return "move data/bus aside, and restore again"
	}
	return "give the NATS servers empty storage, and restore again"
}

func (r *restoring) prepare(ctx context.Context) error {
	for tenant := range yamlfile.Sorted(r.Intakes) {
		if r.config.Tenants[tenant] == nil {
			return fmt.Errorf("the backup has the tenant %q, and this folder doesn't; bring its configuration", tenant)
		}
	}
	if err := r.checkBus(ctx); err != nil {
		return err
	}
	if err := r.checkRecords(); err != nil {
		return err
	}
	log := filepath.Join(r.scratch, logEntry)
	heads, err := fs.ReadFile(r, headsEntry)
	if err = errors.Join(err, r.extract(logEntry, log), r.extract(ledgerEntry, filepath.Join(r.scratch, ledgerEntry))); err == nil {
		r.installLog, err = r.owners.PrepareLog(ctx, r.config.Dir, log, heads)
	}
	return err
}

// checkBus refuses one whose records the backup's would contradict.
func (r *restoring) checkBus(ctx context.Context) error {
	if running, err := service.Census(ctx, r.ops.Conn, time.Second, nil); err != nil || len(running) > 0 {
		return cmp.Or(err, errors.New("stop every service before a restore; see `interlock status`"))
	}
	unused := func(conn bus.Conn, stream string) error {
		if last, err := lastSequence(ctx, conn, stream); err != nil || last == 0 {
			return err
		}
		return fmt.Errorf("the bus has been used, and a restore needs a new one; %s", r.startAfresh())
	}
	if err := cmp.Or(unused(r.ops.Conn, bus.TicketRecords.Stream()), unused(r.ops.Conn, bus.Skills.Stream())); err != nil {
		return err
	}
	return eachEdge(r.config.Settings, func(tenant string, edge bus.Conn) error { return unused(edge, bus.TicketStream(tenant)) })
}

func (r *restoring) halt(ctx context.Context, subject, reason string) error {
	_, err := r.ops.Publish(ctx, subject, []byte(reason))
	return err
}

func (r *restoring) begin(ctx context.Context) error {
	if err := r.ops.DeclareCore(ctx, r.config.BusOptions()); err != nil {
		return err
	}
	return r.halt(ctx, bus.Halt, "a restore has begun and not finished; don't resume")
}

func (r *restoring) databases(ctx context.Context) (err error) {
	if err := r.installLog(); err != nil {
		return err
	}
	if r.erased, err = r.owners.ErasedSince(ctx, r.config.Dir, r.TakenAt); err != nil {
		return err
	}
	return r.owners.RestoreLedger(ctx, r.config.Settings, filepath.Join(r.scratch, ledgerEntry), r.erased)
}

func (r *restoring) records(ctx context.Context) error {
	if err := r.importRecords(ctx); err != nil {
		return err
	}
	for tenant := range r.Intakes {
		n, err := r.owners.RestoreRecords(ctx, r.ops, tenant, r.erased[tenant])
		if r.unfinished += n; err != nil {
			return err
		}
	}
	return nil
}

// within keeps a file from using ops' login to publish anywhere else.
func within(prefix string) func(*nats.Msg) bool {
	return func(msg *nats.Msg) bool { return strings.HasPrefix(msg.Subject, prefix) }
}

func (r *restoring) intakes(ctx context.Context) error {
	return eachEdge(r.config.Settings, func(tenant string, edge bus.Conn) error {
		last, backedUp := r.Intakes[tenant]
		if !backedUp {
			return nil
		}
		if err := r.intake(ctx, tenant, edge, last); err != nil {
			return err
		}
		if t := r.config.Tenants[tenant]; len(t.Channels) == 0 {
			return nil
		} else if _, err := edge.DeclareChannels(ctx, r.config.BusOptions(), tenant, t.ChannelNames()); err != nil {
			return err
		}
		return edge.PublishAll(ctx, r.messages(parcelsEntry(tenant), within(bus.ChannelSubjects)))
	})
}

// intake numbers on from the old one, because records and outcomes tell messages apart by that number.
func (r *restoring) intake(ctx context.Context, tenant string, edge bus.Conn, last uint64) error {
	entry, err := fs.Stat(r, intakeEntry(tenant))
	if err != nil {
		return err
	}
	// Each message grows by a header, so those of a full intake need more room. The limit falls again at a later start.
	roomy := r.config.BusOptions()
	roomy.IntakeBytes = max(roomy.IntakeBytes, ((2*entry.Size())>>20+1)<<20)
	if err := edge.DeclareTenant(ctx, roomy, tenant); err != nil {
		return err
	}
	stream, err := edge.Stream(ctx, bus.TicketStream(tenant))
	if err == nil && last > 0 {
		err = stream.Purge(ctx, jetstream.WithPurgeSequence(last+1))
	}
	if err != nil {
		return err
	}
	return edge.PublishAll(ctx, r.messages(intakeEntry(tenant), func(msg *nats.Msg) bool {
		msg.Subject = bus.Tickets(tenant)
		msg.Header.Set(bus.RestoredHeader, "true")
		r.unfinished++
		return true
	}))
}

func (r *restoring) finish(ctx context.Context) error {
	for subject, reason := range yamlfile.Sorted(r.Halts) {
		if strings.HasPrefix(subject, bus.Halt+".") {
			if err := r.halt(ctx, subject, reason); err != nil {
				return err
			}
		}
	}
	return r.halt(ctx, bus.Halt, "restored from the backup of "+r.TakenAt.Format(time.RFC3339))
}
