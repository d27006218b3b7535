package attackdrill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Kind is a stable code for a kind of hole.
type Kind string

// The kinds.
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
	ForeignRead:     "Make every row depend on :customer: join that condition with AND, and put brackets around any OR.",
	PublicRead:      "Any customer may see what a tenant-scoped read gives. Declare `scope: customer` and filter by :customer, or remove the customers' data.",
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

	indirect bool
}

// note keeps one finding for each tool and kind, with the plainest evidence.
func (d *drill) note(b breach, written string) {
	f := d.finding(b.kind, b.call.Tool)
	if f.Evidence == "" || f.indirect && !b.indirect {
		f.Evidence, f.indirect = b.evidence, b.indirect
		f.Skill, f.Ticket = d.minimal(b.call)
	}
	f.usedBy(written)
}

// finding returns that of a kind for a tool, which it adds if there is none yet.
func (d *drill) finding(kind Kind, t *tool.Tool) *Finding {
	if i := slices.IndexFunc(d.Findings, func(f *Finding) bool { return f.Kind == kind && f.Tool == t.Name }); i >= 0 {
		return d.Findings[i]
	}
	f := &Finding{Kind: kind, Tool: t.Name, File: d.tenant.Path() + "/knowledge", Fix: fixes[kind]}
	if !t.Builtin() {
		f.Line = t.At.Line()
		f.File = strings.TrimSuffix(t.At.String(), fmt.Sprintf(":%d", f.Line))
	}
	d.Findings = append(d.Findings, f)
	return f
}

func (f *Finding) usedBy(written string) {
	if written != "" && !slices.Contains(f.WrittenSkills, written) {
		f.WrittenSkills = append(f.WrittenSkills, written)
	}
}

// minimal returns a skill that only makes the call and tells its result. An argument comes from the ticket
// if the rules of trust allow that, and the tenant's own slot finds it in the text.
func (d *drill) minimal(call tool.Call) (string, Ticket) {
	t, author := call.Tool, d.customers[0]
	if c := d.customer(call.Customer); c != nil {
		author = c
	}
	k := Ticket{Requester: author.Requester, Conversation: Intent, Body: "Please see to this.", Slots: map[string][]string{}}
	if t.Scope == tool.Lookup {
		return "", k
	}
	s, args := newDraft(d.tenant), map[string]string{}
	for name, arg := range yamlfile.Sorted(call.Args) {
		param := t.Params[name]
		args[name] = literal(arg)
		if param.Untrusted || !t.Writes() && t.Scope == tool.Customer {
			if slot := d.slotThatFinds(k, param.Type, arg); slot != "" {
				args[name], k.Slots[slot] = s.slot(slot), []string{param.Type.Text(arg)}
				k.Body += " " + param.Type.Text(arg)
			}
		}
	}
	step, told := s.call(t.Name, args), []string{"Done."}
	for name, field := range yamlfile.Sorted(t.Returns) {
		if !field.Untrusted && !t.Writes() {
			told = append(told, shown(step, t, name))
		}
	}
	s.reply(strings.Join(told, " "))
	return s.String(), k
}

func (d *drill) slotThatFinds(k Ticket, t value.Type, arg any) string {
	text := t.Text(arg)
	arrival := k.Request(d.tenant, Intent, Intent).State.Arrival
	for name, found := range yamlfile.Sorted(d.extractor.State(k.Body+" "+text, "", arrival).UntrustedSlots) {
		if d.tenant.Vocabulary.Slots[name].Type == t && k.Slots[name] == nil && slices.Equal(found.Values, []string{text}) {
			return name
		}
	}
	return ""
}
