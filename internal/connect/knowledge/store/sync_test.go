package store

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
)

func titles(server *qdranttest.Server) (all []string) {
	server.Edit(func(payload map[string]string) bool {
		if payload["title"] != "" {
			all = append(all, payload["title"])
		}
		return true
	})
	slices.Sort(all)
	return all
}

func TestSyncRemovesStaleSectionsAndSaysSo(t *testing.T) {
	f, server := standIn(t)
	f.publish("acme", files{"knowledge/en/help.md": returns + hours, "past_tickets/en/old.md": warranty})
	f.write("acme", files{"knowledge/en/help.md": hours, "past_tickets/en/old.md": warranty})
	for _, want := range [][]Synced{
		{{Knowledge, 1, true, 2}, {PastTickets, 1, false, 0}},
		{{Knowledge, 1, false, 0}, {PastTickets, 1, false, 0}},
	} {
		if got, err := f.sync("acme"); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	if got := titles(server); !slices.Equal(got, []string{askWarranty, askHours}) {
		t.Errorf("the server holds %q", got)
	}
}

func TestASyncThatFailsAtAnyRequestLeavesOneWholeEdition(t *testing.T) {
	f, server := standIn(t)
	for failing := int32(1); ; failing++ {
		s := f.publish("acme", files{"knowledge/en/help.md": returns})
		if got := titles(server); len(got) != 1 {
			t.Fatalf("the sync after a failure left %q", got)
		}
		f.write("acme", files{"knowledge/en/help.md": hours + warranty})
		var requests atomic.Int32
		server.Before(func(context.Context, string) error {
			if requests.Add(1) == failing {
				return errors.New("out of order")
			}
			return nil
		})
		_, err := f.sync("acme")
		server.Before(nil)
		if reached := requests.Load() >= failing; reached != (err != nil) {
			t.Fatalf("with request %d failing, got %v", failing, err)
		}
		if old := f.finds(s, Knowledge, askReturns); old == f.finds(s, Knowledge, askHours) || old == f.finds(s, Knowledge, askWarranty) {
			t.Errorf("with request %d failing, searches see a mixture", failing)
		}
		if err == nil {
			return
		}
	}
}

func TestCompetingSyncsAreNoticed(t *testing.T) {
	f, server := standIn(t)
	s := f.publish("acme", files{"knowledge/en/help.md": returns})
	f.write("acme", files{"knowledge/en/help.md": hours})
	once(server, "Delete", func() {
		if _, err := f.sync("acme"); err != nil {
			t.Error(err)
		}
	})
	first := f
	first.dir = t.TempDir()
	first.write("acme", files{"knowledge/en/help.md": warranty})
	if _, err := first.sync("acme"); !errors.Is(err, ErrNeedsSync) {
		t.Errorf("got %v", err)
	}
	f.fails(s, "sync again")
}

func TestAWriteThatIsOnlyAcknowledgedFailsTheSync(t *testing.T) {
	f, server := standIn(t)
	f.publish("acme", files{"knowledge/en/help.md": hours})
	server.Lags.Store(true)
	if _, err := f.sync("acme"); err == nil {
		t.Error("the sync succeeded")
	}
}

func TestTheEmbeddedStoreNeedsNoSync(t *testing.T) {
	if _, err := newFolder(t, nil).sync("acme"); !errors.Is(err, ErrEmbedded) {
		t.Errorf("got %v", err)
	}
}
