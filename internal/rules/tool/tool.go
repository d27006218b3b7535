package tool

import (
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Scope says whose records a tool reaches.
type Scope string

// The scopes.
const (
	// Customer tools reach only the verified requester's records.
	Customer Scope = "customer"
	// Tenant tools reach what any of the tenant's customers may see.
	Tenant Scope = "tenant"
	// Lookup tools turn a verified requester into a customer. No skill can call one.
	Lookup Scope = "lookup"
)

// A Spec is a tool as the operator writes it. Its Go fields are part of the tool's version: see yamlfile.Version.
type Spec struct {
	Name        string            `yaml:"name"`
	Description string            `yaml:"description" json:"-"`
	Risk        string            `yaml:"risk"`
	Scope       Scope             `yaml:"scope"`
	Params      map[string]string `yaml:"params"`
	Returns     struct {
		One  map[string]string `yaml:"one"`
		Many map[string]string `yaml:"many"`
	} `yaml:"returns"`
	Once []string `yaml:"once"`
	// Unasked says that a Medium write is harmless to run without the customer's yes. The default is false.
	Unasked bool `yaml:"unasked" json:",omitempty"`
	// Timeout bounds one call. The default is 10s.
	Timeout string `yaml:"timeout"`
	// Simulate is a query for an sql write, and the name of a read for any other.
	Simulate string `yaml:"simulate"`

	Database string `yaml:"database"`
	SQL      string `yaml:"sql"`

	HTTP      *HTTP     `yaml:"http"`
	MCP       *MCP      `yaml:"mcp"`
	Result    Result    `yaml:"result"`
	Responses Responses `yaml:"responses"`
}

// A Tool is a checked declaration.
type Tool struct {
	Name string
	// Description is for people, and for the planner's model.
	Description string
	// Version changes whenever the declaration, that of its back end, or its proof changes.
	Version string
	Risk    Risk
	Scope   Scope
	Params  value.Fields
	Returns value.Fields
	// Many says that the result is a list. Otherwise it is one row, or none.
	Many bool
	// Once names the parameters whose values no two calls may share.
	Once []string
	// Unasked marks a write that does no harm if nobody wanted it, such as resending an e-mail.
	Unasked bool
	Timeout time.Duration
	// RepeatWithin is how long after a write was first sent it can be sent again without happening twice.
	RepeatWithin time.Duration
	// A declared tool has SQL, or else Remote with HTTP or MCP.
	SQL    *SQL
	Remote *Remote
	HTTP   *HTTP
	MCP    *MCP
	// At is where the tool was declared.
	At yamlfile.Node

	// decimals lists the currencies whose minor units the back end counts differently from ISO 4217.
	decimals money.Decimals
}

// Writes reports whether a call has an effect: whatever isn't Low is a write.
func (t *Tool) Writes() bool { return t.Risk != Low }

// NeedsConsent reports whether a call changes a record, so that the customer or a supervisor must agree to it.
func (t *Tool) NeedsConsent() bool { return t.Writes() && !t.Builtin() && !t.Unasked }

// Builtin reports whether Interlock itself carries the tool out.
func (t *Tool) Builtin() bool { return builtins[t.Name] == t }
