package tool

import (
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Link gives each remote write its proof, the read that it names under `simulate`.
// It records any mismatch at the write.
func (c Catalog) Link() {
	for _, t := range c {
		if t.Remote == nil || t.Remote.proofName == "" {
			continue
		}
		at := t.At.Key("simulate")
		proof := c[t.Remote.proofName]
		if proof == nil || proof.Writes() || proof.Builtin() || proof.Many || proof.Scope != t.Scope {
			at.Errorf("`simulate` must name a declared low tool with `scope: %s` that returns `one` row", t.Scope)
			continue
		}
		t.Remote.Proof = proof
		t.Version = yamlfile.Version(t.Version, proof.Version)
		t.checkPredictable(at, proof)
		if t.Scope == Customer {
			t.checkOwnership(at, proof)
		}
	}
}

// checkPredictable checks that a simulation can call the proof with the write's arguments, and make up the write's result from the two.
func (t *Tool) checkPredictable(at yamlfile.Node, proof *Tool) {
	for name, param := range proof.Params {
		if own := t.Params[name]; own.Type != param.Type || own.Optional {
			at.Errorf("%s takes %s (%s), so this tool needs a required parameter of that name and type", proof.Name, name, param.Type)
		}
	}
	for name, field := range t.Returns {
		read := proof.Returns[name]
		losesTaint := read.Untrusted && !field.Untrusted
		fromProof := read.Type == field.Type && !losesTaint
		fromArgument := t.Params[name].Type == field.Type
		if !fromArgument && !fromProof {
			at.Errorf("simulation can't predict %s: it must be a parameter, or be returned by %s, with the same type and trust",
				name, proof.Name)
		}
	}
}

// checkOwnership checks that the record which a write names is the one that its proof finds among the customer's.
func (t *Tool) checkOwnership(at yamlfile.Node, proof *Tool) {
	for _, name := range t.Remote.inPath {
		if _, isParam := t.Params[name]; isParam && !proof.usesParam(name) {
			at.Errorf("the path names a record by :%s, which %s doesn't use and so can't prove to be the customer's", name, proof.Name)
		}
	}
	if !slices.Contains(t.Remote.sent, boundCustomer) && !slices.ContainsFunc(t.Remote.sent, proof.usesParam) {
		at.Errorf("the write must send :customer, or a parameter that %s proves to be the customer's", proof.Name)
	}
}

// usesParam reports whether a read declares a parameter, and passes it to its back end.
func (t *Tool) usesParam(name string) bool {
	if _, declared := t.Params[name]; !declared {
		return false
	}
	inQuery := t.SQL != nil && t.SQL.Read.Uses(name)
	inRequest := t.Remote != nil && slices.Contains(t.Remote.sent, name)
	return inQuery || inRequest
}
