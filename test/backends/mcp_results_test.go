package backends

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/test/harness"
)

// testMCPResults runs against python/server.py and against its imitation, which keeps the imitation true.
func testMCPResults(t *testing.T, settings string) {
	server := openMCP(t, settings, false)
	t.Run("reads", server.testReads)
	t.Run("writes", server.testWrites)
	t.Run("format 1 allows other blocks, and is_error alone", func(t *testing.T) {
		server := openMCP(t, settings, true)
		equal(t, "with prose", server.read(t, "untyped", returnsOne, `["Found it:", `+rowA+`]`), onlyA)
		equal(t, "with an image", server.read(t, "with_image", returnsOne, rowA), onlyA)
		equal(t, "two rows", server.read(t, "untyped", returnsOne, `["Found them:", `+twoRows+`]`), severalRows)
		call := server.call(t, "refuses", "risk: high\nsimulate: proof\nresponses: { done: [{ is_error: false }], failed: [{ is_error: true }] }", "disputed")
		response, err := server.set.Send(t.Context(), call)
		harness.Check(t, err)
		equal(t, "is_error alone", call.Tool.Remote.Responses.Meaning(response), tool.Failed)
	})
	t.Run("a look-up that matches two customers picks neither", func(t *testing.T) {
		s := newShop(t)
		s.Write(t, "tenants/crm/tenant.yaml", "mode: live\ncustomers: { email: find }\nmcp_servers: { crm: { dedicated: true, "+settings+" } }")
		s.copy(t, "testdata/intents.yaml", "tenants/crm/intents.yaml")
		s.Write(t, "tenants/crm/tools/crm.yaml", fmt.Sprintf(`
{ name: find, risk: low, scope: lookup, params: { email: string }, %s, mcp: { tool: untyped, schema: %q, arguments: { value: '%s' } } }
---
{ name: whoami, risk: low, scope: customer, %[1]s, mcp: { tool: untyped, schema: %[2]q, arguments: { value: ":customer" } } }
`, returnsOne, server.schema(t, "untyped"), twoRows))
		s.Refuses(t, []string{"tools", "try", "whoami", "--customer", "ana@example.com"}, "looking up ana@example.com", severalRows)
	})
}

const (
	returnsOne, returnsMany = "returns: { one: { id: string } }", "returns: { many: { id: string } }"

	rowA, oneRow, twoRows = `{"id": "a"}`, `[{"id": "a"}]`, `[{"id": "a"}, {"id": "b"}]`
	noRows, onlyA, bothAB = "[]", "[map[id:a]]", "[map[id:a] map[id:b]]"

	severalRows   = "several rows, where the tool returns one"
	notAsDeclared = "the response is not the JSON that the tool declares"
	notAnObject   = "a row of the response is not a JSON object"
	otherBlocks   = "the result has other blocks than JSON text; if they don't matter, set `ignore_other_blocks: true` under `mcp`"
)

func (s mcpServer) testReads(t *testing.T) {
	const (
		large, largeRow = `{"id": 9007199254740993}`, "[map[id:9007199254740993]]"
		inData          = "\nresult: { rows: data, more: next }"
	)
	for _, c := range []struct{ tools, declaration, value, want string }{
		{"untyped typed_list typed_text", returnsOne, `[]`, noRows},
		{"untyped typed_list typed_text", returnsOne, oneRow, onlyA},
		{"untyped typed_list typed_text", returnsOne, twoRows, severalRows},
		{"untyped typed_list typed_text", returnsMany, `[]`, noRows},
		{"untyped typed_list typed_text", returnsMany, oneRow, onlyA},
		{"untyped typed_list typed_text", returnsMany, twoRows, bothAB},
		{"untyped typed_optional typed_object typed_text", returnsOne, rowA, onlyA},
		{"untyped typed_optional typed_text", returnsOne, `null`, noRows},
		{"typed_optional", returnsMany, `null`, notAsDeclared},
		{"typed_object", returnsMany, rowA, notAsDeclared},
		{"untyped typed_optional typed_object typed_text", returnsOne, large, largeRow},
		{"untyped typed_list", returnsMany, "[" + large + "]", largeRow},
		{"untyped typed_list", "returns: { many: { result: string } }", `[{"result": "a"}]`, "[map[result:a]]"},
		{"untyped typed_list", returnsOne + "\nresult: { owner: by }", `[{"id": "b", "by": "c2"}, {"id": "a", "by": "c1"}]`, onlyA},

		{"untyped typed_optional typed_object", returnsMany + inData, `{"data": ` + twoRows + `}`, bothAB},
		{"untyped typed_list", returnsOne + inData, `[{"data": {"id": "a"}}, {"data": {"id": "b"}}]`, severalRows},
		{"untyped typed_list", returnsMany + inData, `[{"data": []}, {"next": 2}]`, "the result has more than one page"},
		{"untyped typed_optional", returnsOne + inData, `null`, notAsDeclared},

		// A declaration may name the wrapper.
		{"typed_list", returnsMany + "\nresult: { rows: result }", twoRows, bothAB},
		{"typed_list", returnsMany + "\nresult: { rows: result }", `[]`, noRows},
		{"typed_list", returnsOne + "\nresult: { rows: result }", twoRows, severalRows},
		{"typed_optional", returnsOne + "\nresult: { rows: result }", `null`, noRows},
		{"typed_optional", returnsOne + "\nresult: { fields: { id: result.id } }", rowA, onlyA},
		{"typed_text", returnsOne + "\nresult: { fields: { id: result } }", `a`, onlyA},
		{"typed_text", "returns: { one: { result: string } }", `1.50`, "[map[result:1.50]]"},

		{"untyped", returnsOne, `"Nobody was found."`, notAsDeclared},
		{"untyped", returnsMany, `""`, notAsDeclared},
		{"untyped", returnsMany, `["a", "b"]`, notAsDeclared},
		{"untyped", returnsMany, `[{"id": "a"}, 2]`, notAnObject},
		{"typed_text", returnsOne, `Nobody was found.`, notAnObject},
		{"untyped", returnsOne, `[{"id": "a"}, "and one more"]`, otherBlocks},
		{"with_image with_resource", returnsOne, rowA, otherBlocks},
		{"with_image with_resource", returnsMany, `[]`, notAsDeclared},
		{"with_image", returnsMany + "\nmcp: { ignore_other_blocks: true }", twoRows, bothAB},
		{"untyped", returnsMany + "\nmcp: { ignore_other_blocks: true }", `"Try later."`, notAsDeclared},
	} {
		for name := range strings.FieldsSeq(c.tools) {
			equal(t, fmt.Sprintf("%s returning %s to %q", name, c.value, c.declaration), s.read(t, name, c.declaration, c.value), c.want)
		}
	}
}

func (s mcpServer) testWrites(t *testing.T) {
	const (
		paid, refused = `{"status": "paid"}`, `{"status": "refused"}`
		byStatus      = "done: [{ status: paid }], failed: [{ status: refused }]"
		byError       = "done: [{ is_error: false }], failed: [{ is_error: true }]"
		byText        = `done: [{ text: Paid. }], failed: [{ is_error: true, text: "Error executing tool refuses: disputed" }]`
	)
	for _, c := range []struct {
		tools, responses, value string
		want                    tool.Meaning
	}{
		{"untyped typed_optional typed_object typed_text with_image", byStatus, paid, tool.Done},
		{"untyped typed_optional typed_object typed_text", byStatus, refused, tool.Failed},
		{"untyped typed_list", byStatus, "[" + paid + "," + paid + "]", tool.Done},
		{"untyped typed_list", byStatus, "[" + refused + "," + refused + "]", tool.Failed},
		{"untyped typed_list", byStatus, "[" + refused + "," + paid + "]", tool.Unknown},
		{"untyped typed_list", byStatus, "[" + paid + "," + refused + "]", tool.Unknown},
		{"untyped typed_list", byStatus, "[" + refused + "," + rowA + "]", tool.Unknown},
		{"untyped", byStatus, "[" + refused + `, "but half was paid"]`, tool.Unknown},
		{"with_image with_resource", byStatus, refused, tool.Unknown},
		{"untyped typed_list", byStatus, `[]`, tool.Unknown},
		{"untyped typed_optional", byStatus, `null`, tool.Unknown},
		{"typed_optional", "done: [{ result.status: paid }]", paid, tool.Done},
		{"typed_text", "done: [{ result: paid }]", `paid`, tool.Done},

		{"untyped typed_optional", byError, `null`, tool.Done},
		{"untyped", byError, `"Paid."`, tool.Done},
		{"refuses", byError, `paid, but the receipt was not sent`, tool.Unknown},
		{"untyped", byText, `"Paid."`, tool.Done},
		{"typed_text", byText, `Paid.`, tool.Done},
		{"refuses", byText, `disputed`, tool.Failed},
		{"refuses", byText, `paid, but the receipt was not sent`, tool.Unknown},
	} {
		for name := range strings.FieldsSeq(c.tools) {
			call := s.call(t, name, "risk: high\nsimulate: proof\nresponses: { "+c.responses+" }", c.value)
			response, err := s.set.Send(t.Context(), call)
			harness.Check(t, err)
			equal(t, fmt.Sprintf("%s returning %s to %q", name, c.value, c.responses), call.Tool.Remote.Responses.Meaning(response), c.want)
		}
	}
}

// An mcpServer is one session, in the test's own process, so that Python starts once for a whole table.
type mcpServer struct {
	declared tool.Backends
	set      *backend.Set
}

func openMCP(t *testing.T, settings string, firstFormat bool) (s mcpServer) {
	t.Helper()
	var problems yamlfile.Problems
	problems.Parse("tenant.yaml", "mcp_servers: { crm: { dedicated: true, "+settings+" } }")[0].Decode(&s.declared)
	harness.Check(t, problems.Err())
	var err error
	s.set, err = backend.Open(backend.Options{Dir: t.TempDir(), Backends: s.declared, LenientMCP: firstFormat}, backend.Read)
	harness.Check(t, err)
	t.Cleanup(s.set.Close)
	return s
}

func (s mcpServer) schema(t *testing.T, name string) string {
	t.Helper()
	digest, err := s.set.Servers["crm"].Schema(t.Context(), name)
	harness.Check(t, err)
	return digest
}

// call completes a declaration for the server's tool of that name, which will return the given JSON.
func (s mcpServer) call(t *testing.T, name, declaration, returned string) tool.Call {
	t.Helper()
	declaration, settings, _ := strings.Cut(declaration, "\nmcp: { ")
	if settings == "" {
		settings = "}"
	}
	var problems yamlfile.Problems
	compiled := tool.Compile(problems.Parse("tools.yaml", fmt.Sprintf(`
name: %s
scope: customer
params: { value: string }
mcp: { schema: %q, arguments: { value: ":value", customer: ":customer" }, %s
%s`, name, s.schema(t, name), settings, declaration))[0], s.declared)
	harness.Check(t, problems.Err())
	return tool.Call{Subject: tool.Subject{Customer: "c1"}, Tool: compiled, Args: value.Row{"value": returned}}
}

// read returns the rows, or why the call failed.
func (s mcpServer) read(t *testing.T, name, declaration, returned string) string {
	t.Helper()
	call := s.call(t, name, "risk: low\n"+declaration, returned)
	var rows []value.Row
	response, err := s.set.Send(t.Context(), call)
	if err == nil {
		rows, err = call.Rows(response)
	}
	if stop, failed := outcome.AsStop(err); failed {
		return strings.TrimPrefix(stop.Cause, name+": ")
	}
	harness.Check(t, err)
	return fmt.Sprint(rows)
}
