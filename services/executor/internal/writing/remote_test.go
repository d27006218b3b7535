package writing_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/interlock/interlock/internal/rules/tool"
)

// A skill takes a missing row for a step that found nothing, and may tell the customer so.
func TestADoneWriteWithoutItsRowIsUnreadable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": null}`) }))
	defer server.Close()
	on := target{Backends: tool.Backends{APIs: map[string]tool.API{"shop": {URL: server.URL, Dedicated: true}}}}
	call := on.call(t, "T-1", `
returns: { one: { id: string } }
simulate: get_account
http: { path: /vouchers }
result: { rows: data }
responses: { done: [{ http: 200 }] }`)
	if result := mustWrite(t, on.writer(t), call); result.Unreadable == "" {
		t.Errorf("got %v", result)
	}
}
