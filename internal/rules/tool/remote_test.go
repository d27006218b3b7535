package tool_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// remoteTools is valid. Its first document stands for tenant.yaml.
const remoteTools = `
databases:
  books: { postgres: { read: env:READ_URL, write: env:WRITE_URL } }
apis:
  pay: { url: "https://pay.example/v1", dedicated: true, headers: { Version: "2" }, auth: { read: env:READ, write: env:WRITE } }
mcp_servers:
  crm: { command: [./crm], auth: { env: TOKEN, read: env:CRM, write: env:CRM } }
---
name: get_charge
risk: low
scope: customer
params: { id: string }
returns: { one: { id: string, status: string, memo: optional untrusted string } }
http: { path: "/charges/:id" }
result: { owner: customer }
---
name: refund
risk: high
scope: customer
params: { id: string, amount: money, reason: optional string }
returns: { one: { amount: money, status: string } }
simulate: get_charge
http:
  path: /charges/:id/refunds
  json: { cents: ":amount_minor" }
  idempotency: { lifetime: 24h }
responses: { done: [{ http: 200 }], failed: [{ http: [400, 402] }] }
---
name: tag
risk: medium
scope: customer
params: { id: string }
simulate: get_charge # of another back end
mcp: { arguments: { shop: ":tenant", charge: ":id" } }
responses: { done: [{ is_error: false }] }
---
name: archive
risk: medium
scope: tenant
sql: UPDATE charges SET old = true WHERE shop = :tenant
simulate: SELECT id FROM charges WHERE shop = :tenant
`

// compileRemoteTools makes each pair of edits, and then compiles in rounds as the loader does.
func compileRemoteTools(t *testing.T, edits ...string) (tool.Catalog, error) {
	t.Helper()
	text := remoteTools
	for i := 0; i < len(edits); i += 2 {
		if n := strings.Count(text, edits[i]); n != 1 {
			t.Fatalf("%q occurs %d times", edits[i], n)
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	var problems yamlfile.Problems
	var backends tool.Backends
	docs, catalog := problems.Parse("tools.yaml", text), tool.NewCatalog()
	if len(docs) == 0 {
		t.Fatal(problems)
	}
	docs[0].Decode(&backends)
	backends.Check(docs[0])
	for _, doc := range docs[1:] {
		catalog[doc.Key("name").Text()] = tool.Compile(doc, backends)
	}
	if len(problems) == 0 {
		catalog.Link()
	}
	return catalog, problems.Err()
}

func remoteCall(t *testing.T, name string, args value.Row, edits ...string) tool.Call {
	t.Helper()
	catalog, err := compileRemoteTools(t, edits...)
	if err != nil {
		t.Fatal(err)
	}
	return tool.Call{Subject: tool.Subject{Tenant: "acme", Ticket: "T-1", Customer: "7"}, Step: "step", Tool: catalog[name], Args: args}
}

func TestMistakesInBackEndsAndRemoteTools(t *testing.T) {
	const read, keyed = `{ path: "/charges/:id" }`, "idempotency: { lifetime: 24h }"
	for _, c := range []struct{ from, to, want string }{
		{"{ postgres: {", "{ sqlite: a.db, postgres: {", "say where the database is"},
		{"env:READ_URL", `"postgres://u:hunter2@db/x"`, "secrets don't belong in configuration"},
		{", write: env:WRITE_URL", "", "must give books a `write` URL"},
		{"https://pay", "ftp://pay", "starts with https://"},
		{"https://pay", "https://u:hunter2@pay", "secrets go in `auth`"},
		{"/v1", "/v1?key=hunter2", "secrets go in `auth`"},
		{`Version: "2"`, "authorization: hunter2", "use `auth`"},
		{`Version: "2"`, "idempotency-key: same", "give every write one key"},
		{", write: env:WRITE }", " }", "needs a `write` secret"},
		{"command: [./crm]", `command: [./crm], url: "https://crm.example"`, "either a `url` or a `command`"},
		{"env: TOKEN, ", "", "name the variable"},
		{"dedicated: true, ", "dedicated: true, currency_decimals: { isk: 2 }, ", "in capitals: ISK"},
		{"dedicated: true, ", "dedicated: true, currency_decimals: { ISK: 100 }, ", "from 0 to 4"},
		{"command: [./crm]", "command: [./crm], currency_decimals: { ABC: 2 }", "not an ISO 4217 currency"},
		{"dedicated: true, ", "", "must send :tenant"},
		{`shop: ":tenant", `, "", "must send :tenant"},

		{read, `{ path: "/charges/:id", api: other }`, "must name one of those in tenant.yaml: pay"},
		{read, `{ path: "/charges/:id", method: post }`, "a low tool only reads"},
		{read, `{ path: "/charges/:id", form: { a: b } }`, "a low tool only reads"},
		{read, `{ path: "https://other.example/:id" }`, "the host is the API's"},
		{read, `{ path: "/charges/{id}" }`, "such as /orders/:order_id"},
		{read, `{ path: "/charges/:charge" }`, ":charge is not a parameter"},
		{read, `{ path: "/charges/:effect_key" }`, ":effect_key is not a parameter"},
		{"{ id: string, amount: money,", "{ id: list of string, amount: money,", "can't be part of a path"},
		{read, read + "\nmcp: {}", "one of `sql`, `http` and `mcp`"},
		{read, read + "\ntimeout: 2m", "1m0s at most"},
		{read, read + "\nsimulate: get_charge", "are for tools that write"},
		{"result: { owner: customer }", "", "must send :customer, or name"},
		{"sql: UPDATE", "result: { rows: data }\nsql: UPDATE", "are for http and mcp tools"},

		{keyed, "method: GET", "repeat a GET by themselves"},
		{keyed, "form: { a: b }", "not both"},
		{keyed, "idempotency: { header: Key }", "give a length of time"},
		{`":amount_minor"`, ".inf", "JSON has no .inf"},
		{`":amount_minor"`, `[{ deep: ":amount_major" }]`, ":amount_major is not a parameter"},
		{"done: [{ http: 200 }], ", "", "saying which mean `done`"},
		{"[{ http: 200 }]", "[{}]", "would match every response"},
		{"[{ http: 200 }]", "[{ error: { code: x } }]", "named by a path"},
		{"[{ http: 200 }]", "[{ http: 2xx }]", "give a status such as 200"},
		{"[{ http: 200 }]", "[{ http: 303 }]", "only a status below 300"},
		{"[{ http: 200 }]", "[{ is_error: false }]", "`is_error` for mcp tools"},
		{"[400, 402]", "[400, 503]", "always an unknown result"},
		{"[{ is_error: false }]", "[{ http: 200 }]", "`http` is for http tools"},

		{"simulate: get_charge\n", "", "a write needs `simulate`"},
		{"simulate: get_charge\n", "simulate: tag\n", "must name a declared low tool"},
		{"simulate: get_charge\n", "simulate: search_knowledge\n", "must name a declared low tool"},
		{"one: { id: string, status", "many: { id: string, status", "returns `one` row"},
		{"{ id: string, amount: money,", "{ id: int, amount: money,", "a required parameter of that name and type"},
		{"amount: money, status: string }", "fee: money }", "simulation can't predict fee"},
		{"amount: money, status: string }", "memo: string }", "simulation can't predict memo"},
		{"/charges/:id/refunds", "/charges/:reason/refunds", "names a record by :reason"},
		{"/charges/:id/refunds", "/refunds", "must send :customer, or a parameter"},
		{read, "{ path: /charges/latest }", "which get_charge doesn't use"},
	} {
		_, err := compileRemoteTools(t, c.from, c.to)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %q for %q: got %v, want %q", c.to, c.from, err, c.want)
		}
	}
}

func TestAWritesVersionCoversItsHostAndItsProof(t *testing.T) {
	before := remoteCall(t, "refund", nil).Tool.Version
	for from, to := range map[string]string{"pay.example": "other.example", "owner: customer": "owner: payer", "[400, 402]": "[400]"} {
		if remoteCall(t, "refund", nil, from, to).Tool.Version == before {
			t.Errorf("%q for %q kept the version, and so the approvals", to, from)
		}
	}
}

// A waiting approval holds its tools' versions, so a new setting that is not used must not change them.
func TestVersionsAreThoseOfTheFirstRelease(t *testing.T) {
	for name, want := range map[string]string{"refund": "9cb07cc27ef8a15a77082dd9", "tag": "c953f55c4a5933e6acfb9178"} {
		if got := remoteCall(t, name, nil).Tool.Version; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func valuesOf(t *testing.T, call tool.Call) tool.Values {
	t.Helper()
	values, err := call.Values()
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestAnAmountIsCountedAsItsBackEndCounts(t *testing.T) {
	edits := []string{
		"dedicated: true, ", "dedicated: true, currency_decimals: { MGA: 0 }, ",
		"command: [./crm]", "command: [./crm], currency_decimals: { MGA: 1 }",
		"params: { id: string }\nsimulate", "params: { id: string, amount: money }\nsimulate",
	}
	whole, _ := money.Parse("MGA 5")
	for name, want := range map[string]int64{"refund": 5, "tag": 50} {
		values := valuesOf(t, remoteCall(t, name, value.Row{"amount": whole}, edits...))
		if got := tool.Fill(values, map[string]string{"n": ":amount_minor"})["n"]; got != want {
			t.Errorf("%s sends %v, want %d", name, got, want)
		}
	}
	fraction, _ := money.Parse("MGA 5.55")
	if _, err := remoteCall(t, "refund", value.Row{"amount": fraction}, edits...).Values(); err == nil {
		t.Error("an amount was rounded")
	}
	valuesOf(t, remoteCall(t, "tag", value.Row{"amount": fraction}, edits...)) // it sends no minor units
}

func TestFill(t *testing.T) {
	amount, _ := money.Parse("JPY 500")
	call := remoteCall(t, "refund", value.Row{"id": ":customer", "amount": amount, "items": []any{int64(1), int64(2)}, "none": []any(nil)},
		"reason: optional string", "reason: optional string, items: list of int, none: list of string")
	got, err := json.Marshal(tool.Fill(valuesOf(t, call), map[string]any{
		"a": ":id", "b": []any{":tenant", map[string]any{"c": ":customer"}}, "d": ":amount_minor", "e": ":amount_currency",
		"absent": ":reason", "escaped": "::id", "inside": "x :id", "items": ":items", "literal": 2, "none": ":none", "null": nil,
	}))
	const want = `{"a":":customer","b":["acme",{"c":"7"}],"d":500,"e":"JPY","escaped":":id","inside":"x :id","items":[1,2],"literal":2,"none":[],"null":null}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestPath(t *testing.T) {
	const refused = ""
	for id, want := range map[any]string{
		"ch_1": "ch_1", "a b?c=d#e": "a%20b%3Fc=d%23e", "é\r\n": "%C3%A9%0D%0A", ":tenant": ":tenant", "v1.2": "v1.2",
		nil: refused, "": refused, ".": refused, "..": refused, ".. ": refused, "a/b": refused, `a\b`: refused, "..;": refused, "%2e%2e": refused,
	} {
		got, err := valuesOf(t, remoteCall(t, "refund", value.Row{"id": id}, ":id/refunds", ":id::refund")).Path()
		if (err != nil) != (want == refused) || err == nil && got != "/charges/"+want+":refund" {
			t.Errorf("%q: got %q, %v, want %q", id, got, err, want)
		}
	}
}
