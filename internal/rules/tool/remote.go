package tool

import (
	"encoding/json"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// A Remote is what http and mcp tools have in common.
type Remote struct {
	Result    Result
	Responses Responses
	// Proof is the read that shows a write's record to be the customer's, and stands in for it in simulation.
	Proof *Tool

	proofName string
	// sent lists each ":name" that the request carries.
	sent []string
	// inPath lists those of them that are in an HTTP path, and so pick the record.
	inPath []string
}

// compileRemote checks what every remote kind must meet: above all, that a call stays within its tenant and its customer.
func (t *Tool) compileRemote(spec Spec, auth Auth, dedicated bool, inPath, sent []string) {
	t.Remote = &Remote{Result: spec.Result, Responses: spec.Responses, proofName: spec.Simulate, sent: sent, inPath: inPath}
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
	if spec.Result.Owner != "" && (t.Scope != Customer || t.Writes()) {
		t.At.Key("result").Key("owner").Errorf("`owner` is for customer-scoped reads")
	}
	switch {
	case t.Risk == Critical: // it never runs, so it needs no more
	case t.Writes():
		t.checkRemoteWrite()
	default:
		t.checkRemoteRead()
	}
}

func (t *Tool) checkRemoteWrite() {
	if t.Remote.proofName == "" || len(t.Remote.Responses.Done) == 0 {
		t.At.Errorf("a write needs `simulate`, naming a read that proves ownership, and `responses`, saying which mean `done`")
		return
	}
	t.Remote.Responses.check(t.At.Key("responses"), t.HTTP != nil)
}

func (t *Tool) checkRemoteRead() {
	remote := t.Remote
	if remote.proofName != "" || len(remote.Responses.patterns()) > 0 {
		t.At.Errorf("`simulate` and `responses` are for tools that write")
		return
	}
	keepsToCustomer := remote.Result.Owner != "" || slices.Contains(remote.sent, boundCustomer)
	if t.Scope == Customer && !keepsToCustomer {
		t.At.Errorf("a customer-scoped read must send :customer, or name the field that holds the `owner` under `result`")
	}
}
