// Package tool compiles the operator's tool declarations. It describes calls and makes none:
// package reading reads, and the executor alone writes.
package tool

import (
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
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

// A Spec is a tool as the operator writes it.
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
	Version     string
	Risk        Risk
	Scope       Scope
	Params      value.Fields
	Returns     value.Fields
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

	// decimals are those of the back end, where they differ from ISO 4217.
	decimals money.Decimals
}

// Writes reports whether a call has an effect: whatever isn't Low is a write.
func (t *Tool) Writes() bool { return t.Risk != Low }

// NeedsConsent reports whether a call changes a record, so that the customer or a supervisor must agree to it.
func (t *Tool) NeedsConsent() bool { return t.Writes() && !t.Builtin() && !t.Unasked }

// Builtin reports whether Interlock itself carries the tool out.
func (t *Tool) Builtin() bool { return builtins[t.Name] == t }

// Compile checks the declaration at a node. It returns nil after recording any problem there.
func Compile(at yamlfile.Node, backends Backends) *Tool {
	var spec Spec
	clean := at.Watch()
	if !at.Decode(&spec) {
		return nil
	}
	t := &Tool{Name: spec.Name, Description: spec.Description, Scope: spec.Scope, Once: spec.Once, Unasked: spec.Unasked, Many: spec.Returns.Many != nil, At: at}
	at.Key("name").CheckName("tool name", spec.Name)
	if builtins[spec.Name] != nil {
		at.Key("name").Errorf("%s is built in; choose another name", spec.Name)
	}
	var err error
	t.Risk, err = ParseRisk(spec.Risk)
	at.Key("risk").Check(err)
	t.Params = value.ParseFields(at.Key("params"), spec.Params)
	if t.Many {
		t.Returns = value.ParseFields(at.Key("returns").Key("many"), spec.Returns.Many)
	} else {
		t.Returns = value.ParseFields(at.Key("returns").Key("one"), spec.Returns.One)
	}
	if t.Many && spec.Returns.One != nil {
		at.Key("returns").Errorf("a tool returns `one` or `many`, not both")
	}
	if !clean() {
		return nil
	}
	t.checkShape()
	backend := t.compileBody(spec, backends)
	if !clean() {
		return nil
	}
	t.Version = yamlfile.Version(spec, backend)
	return t
}

// compileBody returns the declaration of the back end that the tool reaches.
func (t *Tool) compileBody(spec Spec, backends Backends) any {
	if t.Timeout = limit.ToolTimeout; spec.Timeout != "" {
		t.Timeout = t.At.Key("timeout").Duration(spec.Timeout)
	}
	if t.Timeout > limit.LongestToolTimeout {
		t.At.Key("timeout").Errorf("a call may take %s at most", limit.LongestToolTimeout)
	}
	remoteSettings := !reflect.ValueOf(spec.Result).IsZero() || !reflect.ValueOf(spec.Responses).IsZero()
	switch isSQL := spec.SQL != "" || spec.Database != ""; {
	case !isSQL && spec.HTTP != nil && spec.MCP == nil:
		return t.compileHTTP(spec, backends.APIs)
	case !isSQL && spec.MCP != nil && spec.HTTP == nil:
		return t.compileMCP(spec, backends.Servers)
	case spec.HTTP != nil || spec.MCP != nil || !isSQL:
		t.At.Errorf("a tool has one of `sql`, `http` and `mcp`")
	case remoteSettings:
		t.At.Errorf("`result` and `responses` are for http and mcp tools; name columns in the SQL itself")
	default:
		if t.SQL = compileSQL(t, spec, backends.Databases); t.SQL != nil {
			t.RepeatWithin = math.MaxInt64 // the database records each write in the same transaction
			return backends.Databases[t.SQL.Database]
		}
	}
	return nil
}

func (t *Tool) checkShape() {
	switch t.Scope {
	case Customer, Tenant:
	case Lookup:
		if t.Writes() || t.Many || len(t.Params) != 1 || t.Returns["id"] != (value.Field{Type: value.String}) {
			t.At.Key("scope").Errorf("a lookup must be low, take one parameter, and return `one: { id: string }`")
		}
	default:
		t.At.Key("scope").Errorf("scope %q must be customer, tenant or lookup", t.Scope)
	}
	for name := range t.Params {
		if name == boundTenant || name == boundCustomer || name == boundEffectKey {
			t.At.Key("params").Key(name).Errorf("Interlock binds :%s itself, so that no skill can; remove it from params", name)
		}
		for _, suffix := range []string{"_minor", "_currency"} {
			if amount, ok := strings.CutSuffix(name, suffix); ok && t.Params[amount].Type == value.Money {
				t.At.Key("params").Key(name).Errorf("Interlock binds :%s from %s; remove it from params", name, amount)
			}
		}
	}
	if t.Unasked && t.Risk != Medium {
		t.At.Key("unasked").Errorf("`unasked` is for medium tools: a low one changes nothing, and a high one always waits for a supervisor")
	}
	if !t.Writes() && len(t.Returns) == 0 {
		t.At.Key("returns").Errorf("a low tool needs `returns`, with `one` or `many` and their fields")
	}
	for _, name := range t.Once {
		if field, ok := t.Params[name]; !ok || field.Optional || !t.Writes() {
			t.At.Key("once").Errorf("`once` names required parameters of a tool that writes, and %q is not one", name)
		} else if field.Type.IsList() {
			t.At.Key("once").Errorf("`once` can't name the list %s, whose items could come again in another list; name their record's id", name)
		}
	}
}
