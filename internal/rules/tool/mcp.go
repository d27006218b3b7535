package tool

import (
	"cmp"
)

// MCP is the call of an mcp tool.
type MCP struct {
	Server string `yaml:"server"`
	Tool   string `yaml:"tool"`
	// Schema is the digest of the schemas that the operator reviewed. Any other disables the tool.
	Schema    string         `yaml:"schema"`
	Arguments map[string]any `yaml:"arguments"`
	// IgnoreOtherBlocks says that prose and attachments beside the result's JSON don't matter.
	IgnoreOtherBlocks bool `yaml:"ignore_other_blocks" json:",omitempty"`
}

// compileMCP returns the declaration of the server that the tool calls.
// It writes the defaults into spec.MCP, so they are part of the tool's version.
func (t *Tool) compileMCP(spec Spec, servers map[string]Server) Server {
	request := spec.MCP
	name, server, _ := chooseBackend(t.At.Key("mcp"), "server", request.Server, servers)
	request.Server = name
	request.Tool = cmp.Or(request.Tool, t.Name)
	t.MCP = request
	t.decimals = server.Decimals
	t.compileRemote(spec, server.Auth, server.Dedicated, nil, references(request.Arguments))
	return server
}
