package backup

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is the example shop with a bus of its own, and no services. Its tenant acme has a channel.
type site struct {
	*compiled.Folder
	ops      *bus.Client
	accounts map[string]bus.Conn
	// changes describes each change that a restore has asked of the stores' owners.
	changes []string
}

// newSite starts a site. It trusts the keys of the earlier sites, as an operator's does who has kept the retired keys.
func newSite(t *testing.T, earlier ...*site) *site {
	t.Helper()
	folder, err := compiler.LoadNames(foldertest.Folder(t, nil))
	must(t, err)
	folder.Tenants["acme"].Channels = map[string]compiled.Channel{compiled.HTTPChannel: {}}
	bustest.Start(t, folder.Settings, seal.Ingest, seal.Planner)
	for i, other := range earlier {
		for _, name := range []string{seal.Ingest, seal.Planner} {
			key, err := os.ReadFile(other.Path("keys/" + name + ".pub"))
			must(t, err)
			must(t, os.WriteFile(folder.Path(fmt.Sprintf("keys/%s@%d.pub", name, i)), key, 0o600))
		}
	}
	s := &site{Folder: folder, ops: bustest.Join(t, folder.Settings, seal.Ops), accounts: map[string]bus.Conn{}}
	// A backup waits for the audit service to read the halts, and none runs here.
	must(t, s.ops.DeleteConsumer(t.Context(), bus.HaltStream, bus.HaltConsumer))
	for _, tenant := range s.TenantNames {
		account, err := bus.ConnectEdge(s.BusOptions(), tenant)
		must(t, err)
		t.Cleanup(account.Close)
		s.accounts[tenant] = account
	}
	return s
}

// owners stands in for the services. Each database is a short text, so that a test sees which one went where.
func (s *site) owners() Owners {
	return Owners{
		SnapshotLedger: func(_ context.Context, _ *settings.Settings, path string) error {
			return os.WriteFile(path, []byte("the ledger"), 0o600)
		},
		SnapshotLog: func(_ context.Context, _, path string) ([]byte, error) {
			return []byte("the heads"), os.WriteFile(path, []byte("the log"), 0o600)
		},
		PrepareLog: func(_ context.Context, _, path string, heads []byte) (func() error, error) {
			log, err := os.ReadFile(path)
			return func() error {
				s.changes = append(s.changes, fmt.Sprintf("install %s with %s", log, heads))
				return nil
			}, err
		},
		ErasedSince: func(context.Context, string, time.Time) (map[string][]string, error) {
			return map[string][]string{"acme": {"T-erased"}}, nil
		},
		RestoreLedger: func(_ context.Context, _ *settings.Settings, path string, erased map[string][]string) error {
			ledger, err := os.ReadFile(path)
			s.changes = append(s.changes, fmt.Sprintf("restore %s without %v", ledger, erased))
			return err
		},
		RestoreRecords: func(_ context.Context, _ *bus.Client, tenant string, erased []string) (int, error) {
			s.changes = append(s.changes, fmt.Sprintf("restore the records of %s without %v", tenant, erased))
			return unfinishedPerTenant, nil
		},
		OpenLogReader: func(string) (records.LogReader, func() error) {
			return nil, func() error { return nil } // only records of format 1 need the log
		},
	}
}

// unfinishedPerTenant is how many unfinished tickets the stand-in for ingest finds among a tenant's records.
const unfinishedPerTenant = 10

// take returns the path of a new backup.
func (s *site) take(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.zip")
	_, err := Take(t.Context(), s.Settings, s.ops, s.owners(), path)
	must(t, err)
	return path
}

func (s *site) restore(t *testing.T, path string) (Restored, error) {
	return Restore(t.Context(), s.Folder, s.ops, s.owners(), path)
}

// store opens a stream of records as the service that owns it.
func (s *site) store(t *testing.T, stream bus.RecordStream) records.Store {
	t.Helper()
	store, err := records.Open(t.Context(), bustest.Join(t, s.Settings, stream.Owner()), stream)
	must(t, err)
	return store
}

func putRecord(t *testing.T, store records.Store, tenant, key string, record proto.Message) {
	t.Helper()
	stored := record.ProtoReflect().New().Interface()
	must(t, store.Update(t.Context(), tenant, key, stored, func() (bool, error) {
		proto.Reset(stored)
		proto.Merge(stored, record)
		return true, nil
	}))
}

func wantRecord(t *testing.T, store records.Store, tenant, key string, want proto.Message) {
	t.Helper()
	got := want.ProtoReflect().New().Interface()
	must(t, store.Read(t.Context(), tenant, key, got))
	if !proto.Equal(got, want) {
		t.Errorf("%s's record %s is {%v}, want {%v}", tenant, key, got, want)
	}
}

// sendTicket publishes to a tenant's intake, and returns the sequence that the ticket got.
func (s *site) sendTicket(t *testing.T, tenant, body string, header nats.Header) uint64 {
	t.Helper()
	account := s.accounts[tenant]
	must(t, account.DeclareTenant(t.Context(), s.BusOptions(), tenant))
	ack, err := account.PublishMsg(t.Context(), &nats.Msg{Subject: bus.Tickets(tenant), Header: header, Data: []byte(body)})
	must(t, err)
	return ack.Sequence
}

func publish(t *testing.T, conn bus.Conn, subject, data string) {
	t.Helper()
	_, err := conn.Publish(t.Context(), subject, []byte(data))
	must(t, err)
}

func messagesIn(t *testing.T, conn bus.Conn, stream string) (all []*jetstream.RawStreamMsg) {
	t.Helper()
	for msg, err := range conn.Messages(t.Context(), stream, ">") {
		must(t, err)
		all = append(all, msg)
	}
	return all
}

// contents gives the subject and the data of each message in a stream.
func contents(t *testing.T, conn bus.Conn, stream string) (all []string) {
	t.Helper()
	for _, msg := range messagesIn(t, conn, stream) {
		all = append(all, msg.Subject+" "+string(msg.Data))
	}
	return all
}

// lastSequences has an entry for every stream in every account, so any write to the bus changes it.
func (s *site) lastSequences(t *testing.T) map[string]uint64 {
	t.Helper()
	all := map[string]uint64{}
	for _, conn := range []bus.Conn{s.ops.Conn, s.accounts["acme"], s.accounts["loja"]} {
		streams := conn.ListStreams(t.Context())
		for info := range streams.Info() {
			all[info.Config.Name] = info.State.LastSeq
		}
		must(t, streams.Err())
	}
	return all
}

// entries holds the content of an archive, by the name of each entry.
type entries map[string][]byte

func readEntries(t *testing.T, path string) entries {
	t.Helper()
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	all := entries{}
	for _, file := range archive.File {
		all[file.Name], err = fs.ReadFile(archive, file.Name)
		must(t, err)
	}
	return all
}

func (e entries) editManifest(t *testing.T, edit func(*Manifest)) {
	t.Helper()
	var manifest Manifest
	must(t, json.Unmarshal(e[manifestEntry], &manifest))
	edit(&manifest)
	text, err := json.Marshal(manifest)
	must(t, err)
	e[manifestEntry] = text
}

func (e entries) addMessage(t *testing.T, name string, m message) {
	t.Helper()
	line, err := json.Marshal(m)
	must(t, err)
	e[name] = fmt.Appendf(e[name], "%s\n", line)
}

// zipped returns an archive of the entries. They are not compressed, so a test can find one's bytes and damage them.
func (e entries) zipped(t *testing.T) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range e {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		must(t, err)
		_, err = entry.Write(content)
		must(t, err)
	}
	must(t, archive.Close())
	return file.Bytes()
}

func tempFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "edited.zip")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
