package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/audit"
)

// A folder has a log with events 1 to 4 of acme, and then event 5 of loja.
type folder struct {
	t   *testing.T
	dir string
}

func entry(tenant string, n int) *pb.AuditEntry {
	personal, _ := structpb.NewStruct(map[string]any{"body": "my card ends in 4242"})
	return &pb.AuditEntry{Service: seal.Ingest, Event: &pb.Event{
		Id: fmt.Sprint(n), At: timestamppb.New(time.Unix(int64(n), 0)), Tenant: tenant, TicketId: fmt.Sprint("T-", n), Kind: "outcome",
		Incident: n == 3, Requester: fmt.Sprint("user", n%2), Personal: personal,
	}}
}

func newFolder(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	f.must(f.append(entry("acme", 1), entry("acme", 2), entry("acme", 3), entry("acme", 4), entry("loja", 5)))
	return f
}

func (f folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) path(name string) string { return filepath.Join(f.dir, "data", name) }

func (f folder) open() (*audit.Log, error) {
	signers, keys := sealtest.Keys(f.t, f.dir, seal.Audit)
	return audit.Open(f.t.Context(), f.dir, signers[seal.Audit], keys)
}

// append starts the writer, adds entries and stops it.
func (f folder) append(entries ...*pb.AuditEntry) error {
	log, err := f.open()
	if err != nil {
		return err
	}
	defer log.Close()
	return log.Append(f.t.Context(), entries)
}

func (f folder) exec(statements string) {
	f.t.Helper()
	db := sqldb.OpenSQLite(f.path("audit.db"), sqldb.ReadWrite)
	defer db.Close()
	_, err := db.ExecContext(f.t.Context(), statements)
	f.must(err)
}

func (f folder) wantReport(want audit.Report) {
	f.t.Helper()
	if got, err := audit.Verify(f.t.Context(), f.dir); err != nil || got != want {
		f.t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

func TestARepeatIsDroppedWithinItsTenant(t *testing.T) {
	f := newFolder(t)
	f.must(f.append(entry("acme", 1), entry("loja", 1), entry("loja", 1)))
	f.wantReport(audit.Report{Chains: 2, Events: 6})
}

func TestARestartAnchorsWhatACrashLeftUnanchored(t *testing.T) {
	f := newFolder(t)
	old, err := os.ReadFile(f.path("audit.heads"))
	f.must(err)
	f.must(f.append(entry("acme", 6)))
	f.must(os.WriteFile(f.path("audit.heads"), old, 0o600))
	f.wantReport(audit.Report{Chains: 2, Events: 6, Unanchored: 1})
	f.must(f.append())
	f.wantReport(audit.Report{Chains: 2, Events: 6})
}

func TestOpenRefuses(t *testing.T) {
	for name, prepare := range map[string]func(folder){
		"a newer format": func(f folder) { f.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, 1)") },
		"missing heads":  func(f folder) { f.must(os.Remove(f.path("audit.heads"))) },
		"damaged heads":  func(f folder) { f.must(os.WriteFile(f.path("audit.heads"), nil, 0o600)) },
		"a second writer": func(f folder) {
			first, err := f.open()
			f.must(err)
			t.Cleanup(func() { first.Close() })
		},
	} {
		f := newFolder(t)
		prepare(f)
		if f.append() == nil {
			t.Errorf("opened despite %s", name)
		}
	}
}

func TestPersonalDataIsEncrypted(t *testing.T) {
	if raw, err := os.ReadFile(newFolder(t).path("audit.db")); err != nil || bytes.Contains(raw, []byte("my card")) {
		t.Errorf("the body is readable in the file (%v)", err)
	}
}

func TestSearch(t *testing.T) {
	f := newFolder(t)
	log, err := f.open()
	f.must(err)
	defer log.Close()
	for query, want := range map[*pb.AuditQuery]string{
		{Tenant: "acme"}:                    "1234",
		{Cursor: 3}:                         "45",
		{TicketId: "T-2"}:                   "2",
		{Tenant: "acme", Customer: "USER1"}: "13",
		{IncidentsOnly: true}:               "3",
		{Kind: "' OR 1 = 1 --"}:             "",
		{Since: entry("", 2).Event.At, Until: entry("", 4).Event.At}: "23",
	} {
		page, err := log.Search(t.Context(), query)
		f.must(err)
		got := ""
		for _, e := range page.Entries {
			got += e.Event.Id
			if !proto.Equal(e.Event, entry(e.Event.Tenant, int(e.Event.At.Seconds)).Event) {
				t.Errorf("an event came back as %v", e)
			}
		}
		if got != want {
			t.Errorf("%v: got events %q, want %q", query, got, want)
		}
	}
}
