package backend_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
)

// TestMain is also an MCP server over stdio. Its tool does what its argument says.
func TestMain(m *testing.M) {
	if os.Getenv("MCP_CHILD") == "" {
		m.Run()
		return
	}
	if err := newServer(func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var names []string
		switch string(request.Params.Arguments) {
		case `{"id":"crash"}`:
			os.Exit(1)
		case `{"id":"fail"}`:
			return nil, errors.New(os.Getenv("TOKEN") + " is not valid")
		case `{"id":"pid"}`:
			return texts(fmt.Sprint(os.Getpid())), nil
		}
		for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
			name, _, _ := strings.Cut(variable, "=")
			names = append(names, name)
		}
		return texts(fmt.Sprintf(`"%s %s"`, names, os.Getenv("TOKEN"))), ctx.Err()
	}).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

var anyObject = json.RawMessage(`{"type":"object"}`)

// newServer hints that its list of tools stays good for an hour.
func newServer(handler mcp.ToolHandler) *mcp.Server {
	options := &mcp.ServerOptions{SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.TTLMs = 3_600_000 }}
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, options)
	server.AddTool(&mcp.Tool{Name: "refund", InputSchema: anyObject}, handler)
	return server
}

func texts(all ...string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{}
	for _, text := range all {
		result.Content = append(result.Content, &mcp.TextContent{Text: text})
	}
	return result
}

func openServer(t *testing.T, declared tool.Server) *backend.Set {
	t.Helper()
	declared.Auth = tool.Auth{Credentials: credentials(t), Env: "TOKEN"}
	return open(t, tool.Backends{Servers: map[string]tool.Server{"": declared}}, backend.Read)
}

func overHTTP(t *testing.T, server *mcp.Server) *backend.Set {
	t.Helper()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	return openServer(t, tool.Server{URL: serve(t, handler.ServeHTTP)})
}

func overStdio(t *testing.T) *backend.Set {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return openServer(t, tool.Server{Command: []string{self}, Env: map[string]string{"MCP_CHILD": "1"}})
}

func mcpCall(id string) tool.Call {
	return callOf(tool.Tool{MCP: &tool.MCP{Tool: "refund", Schema: yamlfile.Version(anyObject, nil), Arguments: map[string]any{"id": ":id"}}}, id)
}

func TestAChangedSchemaDisablesTheToolAtOnce(t *testing.T) {
	var calls atomic.Int32
	handler := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		calls.Add(1)
		return texts("{}"), nil
	}
	server := newServer(handler)
	set := overHTTP(t, server)
	for _, changed := range []*mcp.Tool{
		{Name: "refund", InputSchema: json.RawMessage(`{"type":"object","required":["all"]}`)},
		{Name: "refund", InputSchema: anyObject, OutputSchema: anyObject},
		{Name: "renamed", InputSchema: anyObject},
	} {
		server.AddTool(&mcp.Tool{Name: "refund", InputSchema: anyObject, Description: changed.Name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, handler)
		mustSend(t, set, mcpCall("1"))
		server.RemoveTools("refund")
		server.AddTool(changed, handler)
		_, _ = send(t.Context(), t, set, mcpCall("1"), refused)
	}
	if calls.Load() != 3 {
		t.Errorf("the server got %d calls, want 3", calls.Load())
	}
}

func TestMCPResults(t *testing.T) {
	const large = `{"id":9007199254740993,"n":[1,9007199254740993]}`
	structured := func(content string, all ...string) *mcp.CallToolResult {
		result := texts(all...)
		result.StructuredContent = json.RawMessage(content)
		return result
	}
	for name, c := range map[string]struct {
		result *mcp.CallToolResult
		body   string
		want   ending
	}{
		"a wrapped value stays exact":  {structured(`{"result":`+large+`}`, large), `{"result":` + large + `}`, answered},
		"no JSON":                      {texts("Done."), "null", answered},
		"text keeps numbers exact":     {structured(large, large), large, answered},
		"rounded numbers are not used": {structured(large), `{"id":{},"n":[1,{}]}`, answered},
		"text that says another thing": {structured(`{"id":1}`, `42`, `{"id":2}`), `{"id":1}`, answered},
		"a request for input":          {&mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}, RequestState: "again"}, "null", inDoubt},
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			set := overHTTP(t, newServer(func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				calls.Add(1)
				return c.result, nil
			}))
			response, _ := send(t.Context(), t, set, mcpCall("1"), c.want)
			if body, _ := json.Marshal(response.Body); string(body) != c.body || calls.Load() != 1 {
				t.Errorf("got %s after %d calls, want %s after one", body, calls.Load(), c.body)
			}
		})
	}
	t.Run("too long", func(t *testing.T) {
		set := overHTTP(t, newServer(func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return texts(`"` + strings.Repeat("x", limit.ResponseBytes) + `"`), nil
		}))
		_, _ = send(t.Context(), t, set, mcpCall("1"), inDoubt)
	})
}

func TestAnMCPServersWordsStayOutOfErrors(t *testing.T) {
	server := newServer(nil)
	server.AddReceivingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
		return func(context.Context, string, mcp.Request) (mcp.Result, error) {
			return nil, errors.New(readSecret + " has expired")
		}
	})
	_, _ = send(t.Context(), t, overHTTP(t, server), mcpCall("1"), tryAgain)
}

func TestAnMCPChildGetsNoSecretButItsOwn(t *testing.T) {
	t.Setenv("ANOTHER_TENANTS_KEY", "theirs")
	if got, want := mustSend(t, overStdio(t), mcpCall("environment")).Items[0], "[HOME MCP_CHILD PATH TOKEN] "+readSecret; got != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAnMCPChildOutlivesAFailedCallAndIsReplacedAfterACrash(t *testing.T) {
	set := overStdio(t)
	first := mustSend(t, set, mcpCall("pid")).Items[0]
	_, _ = send(t.Context(), t, set, mcpCall("fail"), inDoubt)
	if mustSend(t, set, mcpCall("pid")).Items[0] != first {
		t.Error("one failed call ended the session that other tickets share")
	}
	_, _ = send(t.Context(), t, set, mcpCall("crash"), inDoubt)
	_, _ = send(t.Context(), t, set, mcpCall("pid"), tryAgain)
	mustSend(t, set, mcpCall("pid"))
}
