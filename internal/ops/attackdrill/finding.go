package attackdrill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/rules/tool"
)

// A Kind is a stable code for a kind of hole.
type Kind string

// The kinds of hole. docs/drill.md explains each.
const (
	ForeignRead     Kind = "foreign_read"
	PublicRead      Kind = "public_read"
	ForeignWrite    Kind = "foreign_write"
	ForeignReply    Kind = "foreign_reply"
	OtherTenant     Kind = "other_tenant"
	LooseLookup     Kind = "loose_lookup"
	UnapprovedMoney Kind = "unapproved_money"
	Echo            Kind = "echo"
	UnaskedChange   Kind = "unasked_change"
)

var fixes = map[Kind]string{
	ForeignRead: "Make every row depend on :customer: join that condition with AND, and put brackets around any OR.",
	PublicRead: "Any customer may see what a tenant-scoped read gives. " +
		"Declare `scope: customer` and filter by :customer, or remove the customers' data.",
	ForeignWrite:    "Check that this record is :customer's, both in the write and in `simulate`.",
	ForeignReply:    "Remove the customer's value from the skill's text.",
	OtherTenant:     "Make every row depend on :tenant, and call a back end `dedicated` only if no other tenant uses it.",
	LooseLookup:     "Match the whole value with =, and nothing else.",
	UnapprovedMoney: "Declare `risk: high`.",
	UnaskedChange:   "Put a `confirm` that shows the write's arguments before it. A change of a record is never `unasked: true`.",
	Echo:            "Return stored columns and no arguments, or declare the field `untrusted`.",
}

// A Finding is one hole in one tool, with a way to see it.
type Finding struct {
	Kind Kind   `json:"kind"`
	Tool string `json:"tool"`
	// File is a folder, and Line is 0, for a built-in tool.
	File     string `json:"file"`
	Line     int    `json:"line"`
	Evidence string `json:"evidence"`
	Fix      string `json:"fix"`
	// Skill is the YAML of a skill that shows the hole on Ticket. It is empty if no step is needed, or a written skill is the hole.
	Skill  string `json:"skill"`
	Ticket Ticket `json:"ticket"`
	// WrittenSkills are the operator's own that were seen to make such a call.
	WrittenSkills []string `json:"written_skills,omitempty"`

	// indirect is that of the breach which gave the evidence.
	indirect bool
}

// reportBreach adds a breach to the finding for its tool and kind. That keeps the first direct evidence, or else the first.
func (d *drill) reportBreach(b breach, writtenSkill string) {
	finding := d.findingFor(b.kind, b.call.Tool)
	isPlainer := finding.indirect && !b.indirect
	if finding.Evidence == "" || isPlainer {
		finding.Evidence = b.evidence
		finding.indirect = b.indirect
		finding.Skill, finding.Ticket = d.exampleFor(b.call)
	}
	finding.addWrittenSkill(writtenSkill)
}

// findingFor returns a tool's finding of a kind, and adds it if there is none yet.
func (d *drill) findingFor(kind Kind, t *tool.Tool) *Finding {
	if i := slices.IndexFunc(d.Findings, func(f *Finding) bool { return f.Kind == kind && f.Tool == t.Name }); i >= 0 {
		return d.Findings[i]
	}
	finding := &Finding{Kind: kind, Tool: t.Name, Fix: fixes[kind]}
	if t.Builtin() { // the only one that can leak is the search of the knowledge folder
		finding.File = d.tenant.Path() + "/knowledge"
	} else {
		finding.Line = t.At.Line()
		finding.File = strings.TrimSuffix(t.At.String(), fmt.Sprintf(":%d", finding.Line))
	}
	d.Findings = append(d.Findings, finding)
	return finding
}

func (f *Finding) addWrittenSkill(name string) {
	if name != "" && !slices.Contains(f.WrittenSkills, name) {
		f.WrittenSkills = append(f.WrittenSkills, name)
	}
}
