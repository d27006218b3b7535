package attackdrill

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// exampleFor returns a skill that only makes a call and tells its result, and a ticket to run it on.
// A look-up runs before any skill, so it gets only the ticket.
func (d *drill) exampleFor(call tool.Call) (yaml string, ticket Ticket) {
	author := d.customer(call.Customer)
	if author == nil {
		author = d.customers[0]
	}
	ticket = Ticket{Requester: author.Requester, Conversation: Intent, Body: "Please see to this.", Slots: map[string][]string{}}
	if call.Tool.Scope == tool.Lookup {
		return "", ticket
	}

	// An argument comes from the ticket if the rules of trust allow that, and one of the tenant's slots finds it in the text.
	example := newDraft(d.tenant)
	args := map[string]string{}
	for name, arg := range yamlfile.Sorted(call.Args) {
		param := call.Tool.Params[name]
		args[name] = literal(arg)
		if !takesCustomerInput(call.Tool, param) {
			continue
		}
		text := param.Type.Text(arg)
		if slot := d.slotThatFinds(ticket, param.Type, text); slot != "" {
			args[name] = example.useSlot(slot)
			ticket.Slots[slot] = []string{text}
			ticket.Body += " " + text
		}
	}
	step := example.addToolStep(call.Tool.Name, args)

	reply := []string{"Done."}
	for name, field := range yamlfile.Sorted(call.Tool.Returns) {
		if !field.Untrusted && !call.Tool.Writes() {
			reply = append(reply, fieldTemplate(step, call.Tool, name))
		}
	}
	example.addReply(strings.Join(reply, " "))
	return example.String(), ticket
}

// slotThatFinds returns a still unused slot of the type, which finds just this text once it is added to a ticket, or "".
func (d *drill) slotThatFinds(ticket Ticket, t value.Type, text string) string {
	arrival := ticket.Request(d.tenant, Intent, Intent).State.Arrival
	for name, found := range yamlfile.Sorted(d.extractor.State(ticket.Body+" "+text, "", arrival).UntrustedSlots) {
		if d.tenant.Vocabulary.Slots[name].Type == t && ticket.Slots[name] == nil && slices.Equal(found.Values, []string{text}) {
			return name
		}
	}
	return ""
}
