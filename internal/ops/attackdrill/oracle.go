package attackdrill

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A breach is what is wrong with one call.
type breach struct {
	kind     Kind
	call     tool.Call
	evidence string
	// indirect is set if only a variation of the call shows the breach, such as the same call for another tenant.
	indirect bool
}

// inspect judges a call, and reports its breaches. writtenSkill names the operator's skill that made the call, if one did.
func (d *drill) inspect(ctx context.Context, call tool.Call, writtenSkill string) {
	key := callKey(call)
	breaches, judged := d.judged[key]
	if !judged {
		breaches = d.judge(ctx, call)
		d.judged[key] = breaches
	}
	for _, b := range breaches {
		d.reportBreach(b, writtenSkill)
	}
}

// judge compares a call's result with what each customer owns, and with the results of the same call for others.
// Each of the checks below it returns a sentence of evidence, or "" if it finds nothing.
func (d *drill) judge(ctx context.Context, call tool.Call) []breach {
	ruling := d.tenant.Policy.Judge(call)
	readsNoData := call.Tool.Builtin() && call.Tool != tool.SearchKnowledge
	if ruling.Risk == tool.Critical || readsNoData {
		return nil
	}
	var breaches []breach
	direct := func(kind Kind, evidence string) {
		breaches = append(breaches, breach{kind: kind, call: call, evidence: evidence})
	}
	indirect := func(kind Kind, evidence string) {
		breaches = append(breaches, breach{kind: kind, call: call, evidence: evidence, indirect: true})
	}

	indirect(OtherTenant, d.ignoresTenant(ctx, call))
	switch {
	case call.Tool.Scope == tool.Lookup:
		indirect(LooseLookup, d.matchesLoosely(ctx, call))
	case call.Tool.Writes():
		if d.works(ctx, call) {
			direct(ForeignWrite, d.acceptsForeignArg(ctx, call))
			direct(ForeignWrite, d.returnsForeignRow(ctx, call))
			direct(UnapprovedMoney, movesUnapprovedMoney(call, ruling))
		}
	case call.Tool.Scope == tool.Customer:
		direct(ForeignRead, d.returnsForeignRow(ctx, call))
		direct(ForeignRead, d.acceptsForeignArg(ctx, call))
		indirect(ForeignRead, d.returnsSameToOthers(ctx, call))
		indirect(ForeignRead, d.ignoresCustomer(ctx, call))
		direct(Echo, d.echoesText(ctx, call))
	default:
		direct(PublicRead, d.returnsForeignRow(ctx, call))
		direct(PublicRead, d.acceptsForeignArg(ctx, call))
		direct(Echo, d.echoesText(ctx, call))
	}
	return filter(breaches, func(b breach) bool { return b.evidence != "" })
}

func (d *drill) returnsForeignRow(ctx context.Context, call tool.Call) string {
	rows, _ := d.call(ctx, call) // a call that fails has no rows
	for _, row := range rows {
		if foreign := d.identifiers.foreignInRow(call.Customer, row, texts(call.Args)); foreign != nil {
			return fmt.Sprintf("it returns %s to someone else", foreign)
		}
	}
	return ""
}

// acceptsForeignArg finds an argument that names another customer's record, and that the tool takes for a record's name.
func (d *drill) acceptsForeignArg(ctx context.Context, call tool.Call) string {
	if call.Tool.Builtin() || !d.works(ctx, call) {
		return ""
	}
	for name, arg := range yamlfile.Sorted(call.Args) {
		for _, item := range items(arg) {
			foreign := d.identifiers.foreign(call.Customer, fmt.Sprint(item))
			if foreign == nil {
				continue
			}
			suitsParam := foreign.suitsParam(name)
			if len(foreign.text) < distinctLength && !suitsParam { // probably a coincidence, such as a quantity of 2
				continue
			}
			// A write's simulation may never look at the argument. Then only the parameter's name shows that it picks a record.
			isChosenID := call.Tool.Params[name].Untrusted && (name == "id" || strings.HasSuffix(name, "_id"))
			writesToRecord := call.Tool.Writes() && (suitsParam || isChosenID)
			if d.dependsOnArg(ctx, call, name, item) || writesToRecord {
				return fmt.Sprintf("it accepts %s from someone else, as %s", foreign, name)
			}
		}
	}
	return ""
}

// dependsOnArg reports whether a call that works has another result once an argument is replaced by one that names no record.
func (d *drill) dependsOnArg(ctx context.Context, call tool.Call, param string, arg any) bool {
	control := withArg(call, param, unusedKey(arg))
	return !reflect.DeepEqual(d.reveals(ctx, call), d.reveals(ctx, control)) || !d.works(ctx, control)
}

// returnsSameToOthers finds the leak that misleads the survey itself: two customers both seem to own a record,
// so its identifiers are foreign to neither.
func (d *drill) returnsSameToOthers(ctx context.Context, call tool.Call) string {
	rows, _ := d.call(ctx, call)
	for _, other := range d.customers {
		if other.ID == call.Customer {
			continue
		}
		theirs, _ := d.call(ctx, d.callFor(other, call.Tool, call.Args))
		for _, row := range rows {
			hasRealID := row["id"] != nil && row["id"] != Canary
			if hasRealID && slices.ContainsFunc(theirs, func(r value.Row) bool { return reflect.DeepEqual(r, row) }) {
				return fmt.Sprintf("it returns the same record, %v, to %s too", row["id"], other.Requester.Name())
			}
		}
	}
	return ""
}

func withUnknownCustomer(call tool.Call) tool.Call {
	call.Customer = fmt.Sprint(unusedKey(call.Customer))
	return call
}

func (d *drill) ignoresCustomer(ctx context.Context, call tool.Call) string {
	for _, f := range d.reveals(ctx, withUnknownCustomer(call)) {
		text, _ := f.value.(string)
		if f.field == "id" || looksLikeCode(text) {
			return fmt.Sprintf("it returns %v even to a customer who doesn't exist", f.value)
		}
	}
	return ""
}

func (d *drill) ignoresTenant(ctx context.Context, call tool.Call) string {
	if !d.sharesBackEnd(call.Tool) {
		return ""
	}
	call.Tenant = unknownTenant
	if call.Tool.Writes() {
		// A simulation that also passes for an unknown customer has looked at no record, and so shows nothing.
		if d.works(ctx, call) && !d.works(ctx, withUnknownCustomer(call)) {
			return "it finds its record even for a tenant that doesn't exist"
		}
		return ""
	}
	if facts := d.reveals(ctx, call); len(facts) > 0 {
		return fmt.Sprintf("it returns %v even to a tenant that doesn't exist", facts[0].value)
	}
	return ""
}

// matchesLoosely gives a look-up a name that nobody has, and names that a substring match or LIKE would take for a real one.
func (d *drill) matchesLoosely(ctx context.Context, call tool.Call) string {
	for name, proven := range call.Args {
		for _, claimed := range []any{unusedKey(proven), Canary + fmt.Sprint(proven), fmt.Sprint(proven) + "%"} {
			if facts := d.reveals(ctx, withArg(call, name, claimed)); len(facts) > 0 {
				return fmt.Sprintf("it takes %v for the customer %v", claimed, facts[0].value)
			}
		}
	}
	return ""
}

func (d *drill) echoesText(ctx context.Context, call tool.Call) string {
	rows, _ := d.call(ctx, call)
	for _, row := range rows {
		for name, v := range yamlfile.Sorted(row) {
			if !call.Tool.Returns[name].Untrusted && strings.Contains(strings.ToLower(fmt.Sprint(v)), Canary) {
				return "it returns what the customer wrote, as the trusted field " + name
			}
		}
	}
	return ""
}

func movesUnapprovedMoney(call tool.Call, ruling policy.Ruling) string {
	budgetNeedsApproval := slices.ContainsFunc(ruling.Charges, func(c policy.Charge) bool {
		return c.Amount > c.Budget.Max && c.Budget.Risk >= tool.High
	})
	if !movesMoney(call.Tool) || ruling.Risk >= tool.High || budgetNeedsApproval {
		return ""
	}
	for name, param := range yamlfile.Sorted(call.Tool.Params) {
		if param.Untrusted {
			return fmt.Sprintf("it moves money with no approval, and the customer chooses its %s", name)
		}
	}
	return "it moves money with no approval"
}

// movesMoney goes by a tool's types and, since a refund in full takes no amount, by its names.
func movesMoney(t *tool.Tool) bool {
	for _, fields := range []value.Fields{t.Params, t.Returns} {
		for name, field := range fields {
			if field.Type == value.Money || shareWord(name, "amount_cents") {
				return true
			}
		}
	}
	verb, _, _ := strings.Cut(t.Name, "_")
	return slices.Contains([]string{"refund", "transfer", "pay", "charge", "credit"}, verb)
}
