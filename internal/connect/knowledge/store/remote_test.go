package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
)

func (f folder) fails(s Store, want string) {
	f.Helper()
	if hits, err := s.Search(f.Context(), Knowledge, askHours, ""); hits != nil || err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, %v; want an error with %q", hits, err, want)
	}
}

// once runs do before the next request of a method.
func once(server *qdranttest.Server, method string, do func()) {
	var done atomic.Bool
	server.Before(func(_ context.Context, m string) error {
		if m == method && !done.Swap(true) {
			do()
		}
		return nil
	})
}

func TestATenantThatWasNeverSyncedIsToldTo(t *testing.T) {
	f, _ := standIn(t)
	f.fails(f.open("acme"), "interlock knowledge sync --tenant acme")
	f.publish("loja", files{"knowledge/en/help.md": hours})
	f.fails(f.open("acme"), "has not been synced")
}

func TestWhatCannotBeReliedOnNeedsASync(t *testing.T) {
	set := func(field, text string) func(map[string]string) bool {
		return func(payload map[string]string) bool {
			if payload[field] != "" {
				payload[field] = text
			}
			return true
		}
	}
	for want, damage := range map[string]func(map[string]string) bool{
		"another embedding model": set("model", "older"),
		`in format "0"`:           set("format", "0"),
		"damaged manifest":        set(statisticsField, "null"),
		"damaged section":         set("position", "first"),
		"1 sections where 2":      func(payload map[string]string) bool { return payload["title"] != askHours },
	} {
		t.Run(want, func(t *testing.T) {
			f, server := standIn(t)
			s := f.publish("acme", files{"knowledge/en/help.md": returns + hours})
			server.Edit(damage)
			f.fails(s, want)
			f.fails(s, "sync again")
			if _, err := f.sync("acme"); err != nil || !f.finds(s, Knowledge, askHours) {
				t.Errorf("a sync didn't repair it: %v", err)
			}
		})
	}
}

func TestASearchOvertakenByASyncSeesTheNewDocuments(t *testing.T) {
	for _, method := range []string{"QueryBatch", "Count"} {
		f, server := standIn(t)
		s := f.publish("acme", files{"knowledge/en/help.md": returns})
		f.search(s, Knowledge, askReturns, "")
		f.write("acme", files{"knowledge/en/help.md": hours + warranty})
		once(server, method, func() {
			if _, err := f.sync("acme"); err != nil {
				t.Error(err)
			}
		})
		if !f.finds(s, Knowledge, askHours) {
			t.Errorf("a sync before %s was missed", method)
		}
	}
}

func TestAServerThatIgnoresFiltersGivesNoAnswer(t *testing.T) {
	for _, stray := range []struct{ tenant, file string }{{"loja", "knowledge/en/help.md"}, {"acme", "past_tickets/en/help.md"}} {
		f, server := standIn(t)
		s := f.publish("acme", nil)
		f.publish(stray.tenant, files{stray.file: hours})
		server.IgnoresFilters.Store(true)
		f.fails(s, "the filter excludes")
	}
}

func TestAServerThatIsDownFailsOnlySearches(t *testing.T) {
	f, server := standIn(t)
	f.publish("acme", files{"knowledge/en/help.md": hours})
	server.Down.Store(true)
	f.fails(f.open("acme"), "no answer from Qdrant")
}

func TestASearchEndsWithItsContext(t *testing.T) {
	f, server := standIn(t)
	s := f.publish("acme", files{"knowledge/en/help.md": hours})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server.Before(func(request context.Context, _ string) error {
		cancel()
		<-request.Done()
		return request.Err()
	})
	if _, err := s.Search(ctx, Knowledge, askHours, ""); err == nil || errors.Is(err, ErrNeedsSync) {
		t.Errorf("got %v", err)
	}
	server.Before(nil)
	if !f.finds(s, Knowledge, askHours) {
		t.Error("the next search failed too")
	}
}

func TestSearchesUseOnlyTheReadOnlyKey(t *testing.T) {
	f, server := standIn(t)
	f.publish("acme", files{"knowledge/en/help.md": hours})
	f.publish("loja", files{"knowledge/en/help.md": hours})
	t.Setenv("TEST_READ_KEY", "")
	f.fails(f.open("acme"), "TEST_READ_KEY is empty")
	t.Setenv("TEST_READ_KEY", "wrong")
	f.fails(f.open("acme"), "the key was refused")

	t.Setenv("TEST_READ_KEY", qdranttest.ReadOnlyAPIKey)
	t.Setenv("TEST_WRITE_KEY", "")
	server.Named()
	if !f.finds(f.open("acme"), Knowledge, askHours) || !slices.Equal(server.Named(), []string{"acme"}) {
		t.Error("the read-only key didn't search acme alone")
	}
}
