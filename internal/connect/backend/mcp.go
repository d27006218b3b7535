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

// A Server is the client of one MCP server. It opens a session when first needed, and again after that session breaks.
// The server's hints about its own tools are never read: risk comes from the operator alone.
type Server struct {
	newTransport func() mcp.Transport
	// session always holds one value, the open session or nil, except while a goroutine has taken it out.
	// It serves as a mutex for which a caller can stop waiting when its context ends.
	session chan *mcp.ClientSession
	// lenient is Options.LenientMCP.
	lenient bool
}

func newServer(o Options, declared tool.Server, key string) *Server {
	server := &Server{
		newTransport: func() mcp.Transport { return newMCPTransport(o.Dir, declared, key) },
		session:      make(chan *mcp.ClientSession, 1),
		lenient:      o.LenientMCP,
	}
	server.session <- nil
	return server
}

// newMCPTransport reaches a server at its URL, or else starts it as a child process in dir.
func newMCPTransport(dir string, declared tool.Server, key string) mcp.Transport {
	if declared.URL != "" {
		return &mcp.StreamableClientTransport{
			Endpoint:             declared.URL,
			HTTPClient:           newHTTPClient(nil, declared.Auth, key, Write), // Write reuses no connection
			MaxRetries:           -1,
			DisableStandaloneSSE: true,
		}
	}
	cmd := exec.Command(declared.Command[0], declared.Command[1:]...)
	cmd.Dir = dir
	// The child doesn't inherit this process's environment, which may hold every tenant's secrets.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range declared.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if key != "" {
		cmd.Env = append(cmd.Env, declared.Auth.Env+"="+key)
	}
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
}

// connect returns the open session, opening one if there is none.
func (s *Server) connect(ctx context.Context) (session *mcp.ClientSession, err error) {
	select {
	case session = <-s.session:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { s.session <- session }() // puts back whichever session is returned, or nil after a failure
	if session != nil {
		return session, nil
	}
	// With MultiRoundTrip, the SDK would send a call again by itself when the server asks for more input.
	options := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	client := mcp.NewClient(&mcp.Implementation{Name: "interlock", Version: "1"}, options)
	client.AddSendingMiddleware(neverCacheTools)
	return client.Connect(ctx, s.newTransport(), nil)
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

// close closes the open session, if there is one.
func (s *Server) close() {
	if session := <-s.session; session != nil {
		_ = session.Close()
	}
	s.session <- nil
}

// discard drops a session that has failed, unless another call has dropped it already.
// The session closes in the background, so that calls in flight on it may finish.
func (s *Server) discard(failed *mcp.ClientSession) {
	session := <-s.session
	if session != failed {
		s.session <- session
		return
	}
	go func() { _ = failed.Close() }()
	s.session <- nil
}

// Schema returns the digest of a tool's input and output schemas, or "" if the server has no such tool.
func (s *Server) Schema(ctx context.Context, name string) (string, error) {
	_, digest, err := s.findTool(ctx, name)
	return digest, err
}

// findTool returns what Schema does, and the session on which the server listed the tool.
func (s *Server) findTool(ctx context.Context, name string) (*mcp.ClientSession, string, error) {
	session, err := s.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			s.discard(session)
			return nil, "", err
		}
		if listed.Name == name {
			return session, yamlfile.Version(listed.InputSchema, listed.OutputSchema), nil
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
	session, schema, err := s.findTool(ctx, declared.Tool)
	if err != nil {
		return tool.Response{}, &NotApplied{fmt.Errorf("listing the server's tools, as `interlock check` does: %w", interrupted(ctx, err))}
	}
	if schema == "" || schema != declared.Schema {
		const problem = "the tool is disabled, as its schema is not the one that was reviewed; see `interlock check`"
		return tool.Response{}, &NotApplied{call.Failf(problem)}
	}
	if err := call.MayStart(); err != nil {
		return tool.Response{}, &NotApplied{err}
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: declared.Tool, Arguments: tool.Fill(values, declared.Arguments)})
	if err != nil {
		// Keep the session: closing it would leave other tickets' writes in doubt. If it is broken, the next findTool discards it.
		return tool.Response{}, interrupted(ctx, err)
	}
	if result.NeedsInput() {
		return tool.Response{}, errors.New("the MCP server asks for input that no skill can give")
	}
	return s.toResponse(call, result)
}

// toResponse reads a result. It refuses a read whose result has blocks that were not understood, since rows may be missing.
// A write has already happened, so there such blocks only get a warning.
func (s *Server) toResponse(call tool.Call, result *mcp.CallToolResult) (tool.Response, error) {
	response, err := readResult(call, result)
	if err != nil {
		return tool.Response{}, err
	}
	response.ErrorIsProof = s.lenient
	if call.Tool.MCP.IgnoreOtherBlocks {
		response.Unread = 0
	}
	if response.Unread > 0 && !response.IsError {
		const problem = "the result has other blocks than JSON text; if they don't matter, set `ignore_other_blocks: true` under `mcp`"
		if !s.lenient && !call.Tool.Writes() {
			return tool.Response{}, call.Failf(problem)
		}
		slog.Warn(problem, "tenant", call.Tenant, "tool", call.Tool.Name, "blocks", response.Unread)
	}
	return response, nil
}
