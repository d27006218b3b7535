package backend

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
)

// A Server is a session with an MCP server, opened when first needed and again after it breaks.
// The server's hints about its own tools are never read: risk comes from the operator alone.
type Server struct {
	transport func() mcp.Transport
	// session is a box for the one session, or for nil. Taking it out is a lock that a context can give up on.
	session chan *mcp.ClientSession
	lenient bool
}

func newServer(o Options, declared tool.Server, key string) *Server {
	s := &Server{session: make(chan *mcp.ClientSession, 1), lenient: o.LenientMCP}
	s.session <- nil
	s.transport = func() mcp.Transport {
		if declared.URL != "" {
			return &mcp.StreamableClientTransport{
				Endpoint: declared.URL, HTTPClient: newClient(nil, declared.Auth, key, Write),
				MaxRetries: -1, DisableStandaloneSSE: true,
			}
		}
		cmd := exec.Command(declared.Command[0], declared.Command[1:]...)
		// The process's own environment may hold every tenant's secrets.
		cmd.Dir, cmd.Env = o.Dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
		for name, value := range declared.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		if key != "" {
			cmd.Env = append(cmd.Env, declared.Auth.Env+"="+key)
		}
		return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	}
	return s
}

func (s *Server) connect(ctx context.Context) (session *mcp.ClientSession, err error) {
	select {
	case session = <-s.session:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { s.session <- session }()
	if session != nil {
		return session, nil
	}
	// Left on, the SDK would send a call again by itself when the server asks for more input.
	options := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	client := mcp.NewClient(&mcp.Implementation{Name: "interlock", Version: "1"}, options)
	client.AddSendingMiddleware(neverCacheTools)
	return client.Connect(ctx, s.transport(), nil)
}

// neverCacheTools drops the server's hint that its list will stay the same, which would hide a changed schema.
func neverCacheTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && list != nil {
			list.TTLMs = 0
		}
		return result, err
	}
}

// hangUp drops a session that has failed, or whichever is open if that is nil. Calls in flight on it may finish.
func (s *Server) hangUp(failed *mcp.ClientSession) {
	session := <-s.session
	if session != nil && failed == nil {
		_ = session.Close()
	} else if session == failed && session != nil {
		go func() { _ = failed.Close() }()
	} else {
		s.session <- session
		return
	}
	s.session <- nil
}

// Schema returns the digest of a tool's input and output schemas, or "" if the server has no such tool.
func (s *Server) Schema(ctx context.Context, name string) (string, error) {
	_, digest, err := s.inspect(ctx, name)
	return digest, err
}

func (s *Server) inspect(ctx context.Context, name string) (*mcp.ClientSession, string, error) {
	session, err := s.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			s.hangUp(session)
			return nil, "", err
		}
		if t.Name == name {
			return session, yamlfile.Version(t.InputSchema, t.OutputSchema), nil
		}
	}
	return session, "", nil
}

func (s *Server) send(ctx context.Context, call tool.Call) (tool.Response, error) {
	declared := call.Tool.MCP
	values, err := call.Values()
	if err != nil {
		return tool.Response{}, &NotApplied{err}
	}
	session, schema, err := s.inspect(ctx, declared.Tool)
	if err != nil {
		return tool.Response{}, &NotApplied{fmt.Errorf("listing the server's tools, as `interlock check` does: %w", brokeOff(ctx, err))}
	}
	if schema == "" || schema != declared.Schema {
		return tool.Response{}, &NotApplied{call.Failf("the tool is disabled, as its schema is not the one that was reviewed; see `interlock check`")}
	}
	if err := call.MayStart(); err != nil {
		return tool.Response{}, &NotApplied{err}
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: declared.Tool, Arguments: tool.Fill(values, declared.Arguments)})
	if err != nil {
		// Hanging up would leave other tickets' writes in doubt. If the session is broken, the next listing finds that out.
		return tool.Response{}, brokeOff(ctx, err)
	}
	if result.NeedsInput() {
		return tool.Response{}, errors.New("the MCP server asks for input that no skill can give")
	}
	response, err := readResult(call, result)
	response.ErrorIsProof = s.lenient
	if declared.IgnoreOtherBlocks {
		response.Unread = 0
	}
	if response.Unread > 0 && !response.IsError {
		const problem = "the result has other blocks than JSON text; if they don't matter, set `ignore_other_blocks: true` under `mcp`"
		if !s.lenient && !call.Tool.Writes() {
			return tool.Response{}, call.Failf(problem)
		}
		slog.Warn(problem, "tenant", call.Tenant, "tool", call.Tool.Name, "blocks", response.Unread)
	}
	return response, err
}
