package backend_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// Errors are logged, so none but a Stop may hold these.
const readSecret, writeSecret, private = "private-read-key", "private-write-key", "private"

func credentials(t *testing.T) tool.Credentials {
	t.Helper()
	file := func(text string) secret.Ref {
		path := t.TempDir() + "/secret"
		if _, err := secret.Create(path, []byte(text+"\n")); err != nil {
			t.Fatal(err)
		}
		return secret.Ref("file:" + path)
	}
	return tool.Credentials{Read: file(readSecret), Write: file(writeSecret)}
}

func open(t *testing.T, declared tool.Backends, access backend.Access) *backend.Set {
	t.Helper()
	set, err := backend.Open(backend.Options{Dir: t.TempDir(), Tenant: "acme", Backends: declared}, access)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.Close)
	return set
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func callOf(declared tool.Tool, id string) tool.Call {
	declared.Name = "refund"
	declared.Risk = tool.High
	declared.Scope = tool.Customer
	declared.Params = value.Fields{"id": {Type: value.String}, "items": {Type: value.StringList}}
	return tool.Call{
		Subject: tool.Subject{Tenant: "acme", Ticket: "T-1", Customer: "c1"},
		Step:    "refund",
		Tool:    &declared,
		Args:    value.Row{"id": id, "items": []any{"a&b", "c"}},
	}
}

// An ending is what a call's error tells the executor.
type ending struct{ failed, notApplied, final bool }

var (
	answered  = ending{}
	inDoubt   = ending{failed: true}
	tryAgain  = ending{failed: true, notApplied: true}
	refused   = ending{failed: true, notApplied: true, final: true}
	oversized = ending{failed: true, final: true}
)

func send(ctx context.Context, t *testing.T, set *backend.Set, call tool.Call, want ending) (tool.Response, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	response, err := set.Send(ctx, call)
	_, notApplied := errors.AsType[*backend.NotApplied](err)
	_, final := outcome.AsStop(err)
	if got := (ending{err != nil, notApplied, final}); got != want {
		t.Errorf("got %+v from the error %v, want %+v", got, err, want)
	}
	if err != nil && !final && strings.Contains(err.Error(), private) {
		t.Errorf("the error gives something away: %v", err)
	}
	return response, err
}

// mustSend is send for a call that should be answered.
func mustSend(t *testing.T, set *backend.Set, call tool.Call) tool.Response {
	t.Helper()
	response, _ := send(t.Context(), t, set, call, answered)
	return response
}

func TestOpenResolvesOnlyTheSecretsOfItsAccess(t *testing.T) {
	auth := tool.Auth{Credentials: credentials(t)}
	auth.Write = "file:missing"
	tenant := backend.Options{Dir: t.TempDir(), Tenant: "acme", Backends: tool.Backends{
		Databases: map[string]tool.Database{"books": {Postgres: &tool.Credentials{Write: auth.Write}}},
		APIs:      map[string]tool.API{"pay": {Auth: auth}},
		Servers:   map[string]tool.Server{"crm": {Auth: auth}},
	}}
	open(t, tenant.Backends, backend.Read)
	_, err := backend.Open(tenant, backend.Write)
	for _, name := range []string{"books", "pay", "crm"} {
		if err == nil || !strings.Contains(err.Error(), "acme's back end "+name) {
			t.Errorf("got %v, want it to name %s", err, name)
		}
	}
}
