package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// HTTP is the request of an http tool. In its values, ":name" stands for a parameter.
type HTTP struct {
	API string `yaml:"api"`
	// Method is GET for a low tool, and by default POST for a write.
	Method string            `yaml:"method"`
	Path   string            `yaml:"path"`
	Query  map[string]string `yaml:"query"`
	Form   map[string]string `yaml:"form"`
	JSON   map[string]any    `yaml:"json"`
	// Idempotency says that the API makes a write once per key. Without it there is one attempt.
	Idempotency *struct {
		// Header carries the key. The default is Idempotency-Key.
		Header string `yaml:"header"`
		// Lifetime is how long the API remembers one.
		Lifetime string `yaml:"lifetime"`
	} `yaml:"idempotency"`
}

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

// A Remote is what http and mcp tools have in common.
type Remote struct {
	Result    Result
	Responses Responses
	// Proof is the read that shows a write's record to be the customer's, and stands in for it in simulation.
	Proof *Tool

	proofName string
	// sent lists the bindings that the call carries, and addressing those that pick its record.
	sent, addressing []string
}

var pathParameter = regexp.MustCompile(`::|:[a-z][a-z0-9_]*`)

// compileHTTP returns the declaration of the API that the tool calls.
func (t *Tool) compileHTTP(spec Spec, apis map[string]API) API {
	at, h := t.At.Key("http"), spec.HTTP
	var api API
	h.API, api, _ = choose(at, "api", h.API, apis)
	writes := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	switch h.Method = strings.ToUpper(h.Method); {
	case !t.Writes() && (h.Method != "" && h.Method != http.MethodGet || h.Form != nil || h.JSON != nil || h.Idempotency != nil):
		at.Key("method").Errorf("a low tool only reads: make this a GET with no body, or raise the risk")
	case !t.Writes():
		h.Method = http.MethodGet
	case h.Method == "":
		h.Method = http.MethodPost
	case !slices.Contains(writes, h.Method):
		at.Key("method").Errorf("a write is one of %s; clients and proxies repeat a GET by themselves", strings.Join(writes, ", "))
	}
	if !strings.HasPrefix(h.Path, "/") || strings.ContainsAny(h.Path, "?#{} ") {
		at.Key("path").Errorf("give a path such as /orders/:order_id; the host is the API's, and the query goes under `query`")
	}
	if h.Form != nil && h.JSON != nil {
		at.Errorf("a request has a `form` or a `json` body, not both")
	}
	if once := h.Idempotency; once != nil {
		once.Header = cmp.Or(once.Header, "Idempotency-Key")
		for _, taken := range slices.AppendSeq([]string{api.Auth.Header}, maps.Keys(api.Headers)) {
			if strings.EqualFold(taken, once.Header) {
				at.Key("idempotency").Errorf("tenant.yaml sets %s for the whole API, which would give every write one key; remove it there", taken)
			}
		}
		t.RepeatWithin = at.Key("idempotency").Key("lifetime").Duration(once.Lifetime)
	}
	inPath := pathParameter.FindAllString(h.Path, -1)
	for _, name := range references(inPath) {
		if t.Params[name].Type.IsList() {
			at.Key("path").Errorf("the list :%s can't be part of a path; send it in the query or the body", name)
		}
	}
	t.HTTP, t.decimals = h, api.Decimals
	t.compileRemote(spec, api.Auth, api.Dedicated, references(inPath), references(inPath, h.Query, h.Form, h.JSON))
	return api
}

// compileMCP returns the declaration of the server that the tool calls.
func (t *Tool) compileMCP(spec Spec, servers map[string]Server) Server {
	m := spec.MCP
	var server Server
	m.Server, server, _ = choose(t.At.Key("mcp"), "server", m.Server, servers)
	m.Tool = cmp.Or(m.Tool, t.Name)
	t.MCP, t.decimals = m, server.Decimals
	t.compileRemote(spec, server.Auth, server.Dedicated, nil, references(m.Arguments))
	return server
}

func (t *Tool) compileRemote(spec Spec, auth Auth, dedicated bool, addressing, sent []string) {
	r := &Remote{Result: spec.Result, Responses: spec.Responses, proofName: spec.Simulate, sent: sent, addressing: addressing}
	t.Remote = r
	if _, err := json.Marshal(spec); err != nil {
		t.At.Errorf("JSON has no .inf or .nan; give a number, or put the text in quotes")
	}
	if t.Writes() && t.Risk != Critical && auth.Read != "" && auth.Write == "" {
		t.At.Errorf("the tool writes, so its back end's `auth` in tenant.yaml needs a `write` secret")
	}
	known := Call{Tool: t}.bindings()
	for _, name := range sent {
		if _, ok := known[name]; !ok {
			t.At.Errorf(":%s is not a parameter; this tool has %s", name, yamlfile.Choices(known))
		}
	}
	if !dedicated && !slices.Contains(sent, boundTenant) {
		t.At.Errorf("the call must send :tenant, unless tenant.yaml says that the back end is `dedicated`")
	}
	if r.Result.Owner != "" && (t.Scope != Customer || t.Writes()) {
		t.At.Key("result").Key("owner").Errorf("`owner` is for customer-scoped reads")
	}
	switch declared := len(r.Responses.Done)+len(r.Responses.Pending)+len(r.Responses.Failed) > 0; {
	case t.Risk == Critical:
	case t.Writes() && (r.proofName == "" || len(r.Responses.Done) == 0):
		t.At.Errorf("a write needs `simulate`, naming a read that proves ownership, and `responses`, saying which mean `done`")
	case t.Writes():
		r.Responses.check(t.At.Key("responses"), t.HTTP != nil)
	case r.proofName != "" || declared:
		t.At.Errorf("`simulate` and `responses` are for tools that write")
	case t.Scope == Customer && r.Result.Owner == "" && !slices.Contains(sent, boundCustomer):
		t.At.Errorf("a customer-scoped read must send :customer, or name the field that holds the `owner` under `result`")
	}
}

// Link ties each remote write to the read that it names. It records any mismatch at the write.
func (c Catalog) Link() {
	for _, t := range c {
		if t.Remote == nil || t.Remote.proofName == "" {
			continue
		}
		at, proof := t.At.Key("simulate"), c[t.Remote.proofName]
		if proof == nil || proof.Writes() || proof.Builtin() || proof.Many || proof.Scope != t.Scope {
			at.Errorf("`simulate` must name a declared low tool with `scope: %s` that returns `one` row", t.Scope)
			continue
		}
		t.Remote.Proof, t.Version = proof, yamlfile.Version(t.Version, proof.Version)
		t.checkProof(at, proof)
	}
}

func (t *Tool) checkProof(at yamlfile.Node, proof *Tool) {
	proven := func(binding string) bool {
		_, takes := proof.Params[binding]
		return takes && (proof.SQL != nil && proof.SQL.Read.Uses(binding) || proof.Remote != nil && slices.Contains(proof.Remote.sent, binding))
	}
	for name, param := range proof.Params {
		if own := t.Params[name]; own.Type != param.Type || own.Optional {
			at.Errorf("%s takes %s (%s), so this tool needs a required parameter of that name and type", proof.Name, name, param.Type)
		}
	}
	for name, field := range t.Returns {
		if read := proof.Returns[name]; t.Params[name].Type != field.Type && (read.Type != field.Type || read.Untrusted && !field.Untrusted) {
			at.Errorf("simulation can't predict %s: it must be a parameter, or be returned by %s, with the same type and trust", name, proof.Name)
		}
	}
	if t.Scope != Customer {
		return
	}
	for _, name := range t.Remote.addressing {
		if _, isParam := t.Params[name]; isParam && !proven(name) {
			at.Errorf("the path names a record by :%s, which %s doesn't use and so can't prove to be the customer's", name, proof.Name)
		}
	}
	if !slices.Contains(t.Remote.sent, boundCustomer) && !slices.ContainsFunc(t.Remote.sent, proven) {
		at.Errorf("the write must send :customer, or a parameter that %s proves to be the customer's", proof.Name)
	}
}

// references returns the names after the colons in a request's values, however deep.
func references(values ...any) (names []string) {
	for _, v := range values {
		fill(v, func(name string) any { names = append(names, name); return nil })
	}
	return names
}

// fill copies a request's values with each ":name" replaced. A key whose value is missing is left out.
// What is put in is never looked at again, so a customer's text stays one value.
func fill(v any, bound func(name string) any) any {
	switch v := v.(type) {
	case string:
		if literal, escaped := strings.CutPrefix(v, "::"); escaped {
			return ":" + literal
		} else if name, isReference := strings.CutPrefix(v, ":"); isReference {
			return bound(name)
		}
	case []string:
		return fillList(v, bound)
	case []any:
		return fillList(v, bound)
	case map[string]string:
		return fillMap(v, bound)
	case map[string]any:
		return fillMap(v, bound)
	}
	return v
}

func fillList[V any](list []V, bound func(string) any) []any {
	filled := make([]any, len(list))
	for i, item := range list {
		filled[i] = fill(item, bound)
	}
	return filled
}

func fillMap[V any](m map[string]V, bound func(string) any) map[string]any {
	filled := map[string]any{}
	for key, item := range m {
		if v := fill(item, bound); v != nil || any(item) == nil {
			filled[key] = v
		}
	}
	return filled
}

// Values are what the ":name" references in an http or mcp request stand for.
type Values struct {
	call     Call
	bindings map[string]any
}

// Values fails if the call sends an amount that its back end's minor units can't express.
func (c Call) Values() (Values, error) {
	bindings := c.bindings()
	for name, arg := range c.Args {
		switch arg := arg.(type) {
		case []any: // only SQL needs it as text
			bindings[name] = append([]any{}, arg...)
		case money.Amount:
			minor, err := c.Tool.decimals.Minor(arg)
			if err != nil && slices.Contains(c.Tool.Remote.sent, name+"_minor") {
				return Values{}, c.Failf("%v", err)
			}
			bindings[name+"_minor"] = minor
		}
	}
	return Values{c, bindings}, nil
}

// Fill returns a part of a request with the call's values in place.
func Fill[V any](values Values, part map[string]V) map[string]any {
	return fillMap(part, func(name string) any { return values.bindings[name] })
}

// Path returns an http tool's path, escaped. A value that could climb out of its segment fails the call.
func (values Values) Path() (path string, err error) {
	c, bindings := values.call, values.bindings
	path = pathParameter.ReplaceAllStringFunc(c.Tool.HTTP.Path, func(reference string) string {
		if reference == "::" {
			return ":"
		}
		v := bindings[reference[1:]]
		text := fmt.Sprint(v)
		// Proxies and frameworks decode before they route, so escaping a slash is not enough.
		if v == nil || strings.Trim(text, ". ") == "" || strings.ContainsAny(text, `/\;%`) {
			err = c.Failf("the value of %s can't be part of a path", reference)
		}
		return url.PathEscape(text)
	})
	return path, err
}
