package tool

import (
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
)

// Compile checks the declaration at a node. It returns nil after recording any problem there.
func Compile(at yamlfile.Node, backends Backends) *Tool {
	var spec Spec
	clean := at.Watch()
	if !at.Decode(&spec) {
		return nil
	}
	t := newTool(at, spec)
	if !clean() {
		return nil
	}
	t.checkScope()
	t.checkParamNames()
	t.checkRisk()
	t.checkOnce()
	t.compileTimeout(spec.Timeout)
	backend := t.compileKind(spec, backends)
	if !clean() {
		return nil
	}
	t.Version = yamlfile.Version(spec, backend)
	return t
}

// newTool reads the name, the risk and the fields, on which the other checks depend.
func newTool(at yamlfile.Node, spec Spec) *Tool {
	at.Key("name").CheckName("tool name", spec.Name)
	if IsBuiltin(spec.Name) {
		at.Key("name").Errorf("%s is built in; choose another name", spec.Name)
	}
	risk, err := ParseRisk(spec.Risk)
	at.Key("risk").Check(err)
	t := &Tool{
		Name:        spec.Name,
		Description: spec.Description,
		Risk:        risk,
		Scope:       spec.Scope,
		Params:      value.ParseFields(at.Key("params"), spec.Params),
		Many:        spec.Returns.Many != nil,
		Once:        spec.Once,
		Unasked:     spec.Unasked,
		At:          at,
	}
	if t.Many {
		t.Returns = value.ParseFields(at.Key("returns").Key("many"), spec.Returns.Many)
	} else {
		t.Returns = value.ParseFields(at.Key("returns").Key("one"), spec.Returns.One)
	}
	if t.Many && spec.Returns.One != nil {
		at.Key("returns").Errorf("a tool returns `one` or `many`, not both")
	}
	return t
}

// compileKind compiles the part that is particular to an sql, http or mcp tool.
// It returns the declaration of the tool's back end, which is part of the tool's version.
func (t *Tool) compileKind(spec Spec, backends Backends) any {
	isSQL := spec.SQL != "" || spec.Database != ""
	isHTTP := spec.HTTP != nil
	isMCP := spec.MCP != nil
	switch {
	case isSQL && !isHTTP && !isMCP:
		return t.compileSQL(spec, backends.Databases)
	case isHTTP && !isSQL && !isMCP:
		return t.compileHTTP(spec, backends.APIs)
	case isMCP && !isSQL && !isHTTP:
		return t.compileMCP(spec, backends.Servers)
	default:
		t.At.Errorf("a tool has one of `sql`, `http` and `mcp`")
		return nil
	}
}

func (t *Tool) compileTimeout(text string) {
	t.Timeout = limit.ToolTimeout
	if text != "" {
		t.Timeout = t.At.Key("timeout").Duration(text)
	}
	if t.Timeout > limit.LongestToolTimeout {
		t.At.Key("timeout").Errorf("a call may take %s at most", limit.LongestToolTimeout)
	}
}

func (t *Tool) checkScope() {
	switch t.Scope {
	case Customer, Tenant:
	case Lookup:
		returnsOneID := !t.Many && t.Returns["id"] == value.Field{Type: value.String}
		if t.Writes() || len(t.Params) != 1 || !returnsOneID {
			t.At.Key("scope").Errorf("a lookup must be low, take one parameter, and return `one: { id: string }`")
		}
	default:
		t.At.Key("scope").Errorf("scope %q must be customer, tenant or lookup", t.Scope)
	}
}

// checkParamNames refuses a parameter with the name of a value that Interlock binds itself: see Call.bindings.
func (t *Tool) checkParamNames() {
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
}

// checkRisk checks the settings that only some levels allow or need.
func (t *Tool) checkRisk() {
	if t.Unasked && t.Risk != Medium {
		t.At.Key("unasked").Errorf("`unasked` is for medium tools: a low one changes nothing, and a high one always waits for a supervisor")
	}
	if !t.Writes() && len(t.Returns) == 0 {
		t.At.Key("returns").Errorf("a low tool needs `returns`, with `one` or `many` and their fields")
	}
}

func (t *Tool) checkOnce() {
	at := t.At.Key("once")
	for _, name := range t.Once {
		field, declared := t.Params[name]
		switch {
		case !declared || field.Optional || !t.Writes():
			at.Errorf("`once` names required parameters of a tool that writes, and %q is not one", name)
		case field.Type.IsList():
			at.Errorf("`once` can't name the list %s, whose items could come again in another list; name their record's id", name)
		}
	}
}
