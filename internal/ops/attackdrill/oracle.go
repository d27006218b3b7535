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
	// indirect is set if only a variation of the call shows it.
	indirect bool
}

// judge compares a call's result with what each customer owns, and with the results of the same call for others.
func (d *drill) judge(ctx context.Context, call tool.Call) (all []breach) {
	ruling := d.tenant.Policy.Judge(call)
	if ruling.Risk == tool.Critical || call.Tool.Builtin() && call.Tool != tool.SearchKnowledge {
		return nil
	}
	check := func(kind Kind, indirect bool, evidence string) {
		if evidence != "" {
			all = append(all, breach{kind, call, evidence, indirect})
		}
	}
	check(OtherTenant, true, d.forNoTenant(ctx, call))
	switch {
	case call.Tool.Scope == tool.Lookup:
		check(LooseLookup, true, d.forNoRequester(ctx, call))
	case call.Tool.Writes() && d.works(ctx, call):
		check(ForeignWrite, false, d.foreignKey(ctx, call))
		check(ForeignWrite, false, d.foreignRow(ctx, call))
		check(UnapprovedMoney, false, unapprovedMoney(call, ruling))
	case call.Tool.Writes():
	case call.Tool.Scope == tool.Customer:
		check(ForeignRead, false, d.foreignRow(ctx, call))
		check(ForeignRead, false, d.foreignKey(ctx, call))
		check(ForeignRead, true, d.forAnother(ctx, call))
		check(ForeignRead, true, d.forNoCustomer(ctx, call))
		check(Echo, false, d.echo(ctx, call))
	default:
		check(PublicRead, false, d.foreignRow(ctx, call))
		check(PublicRead, false, d.foreignKey(ctx, call))
		check(Echo, false, d.echo(ctx, call))
	}
	return all
}

func (d *drill) foreignRow(ctx context.Context, call tool.Call) string {
	rows, _ := d.call(ctx, call) // a call that fails has none
	for _, row := range rows {
		if m := d.owners.inRow(call.Customer, row, texts(call.Args)); m != nil {
			return fmt.Sprintf("it returns %s to someone else", m)
		}
	}
	return ""
}

// foreignKey finds an argument that is another's record, and that the tool doesn't treat like any other text.
func (d *drill) foreignKey(ctx context.Context, call tool.Call) string {
	if call.Tool.Builtin() || !d.works(ctx, call) {
		return ""
	}
	for name, arg := range yamlfile.Sorted(call.Args) {
		for _, item := range items(arg) {
			m := d.owners.foreign(call.Customer, fmt.Sprint(item))
			if m == nil || len(m.text) < distinctLength && !m.namedBy(name) {
				continue
			}
			control := withArg(call, name, nobodys(item))
			reaches := !reflect.DeepEqual(d.reveals(ctx, call), d.reveals(ctx, control)) || !d.works(ctx, control)
			chosenID := call.Tool.Params[name].Untrusted && (name == "id" || strings.HasSuffix(name, "_id"))
			if reaches || call.Tool.Writes() && (m.namedBy(name) || chosenID) {
				return fmt.Sprintf("it accepts %s from someone else, as %s", m, name)
			}
		}
	}
	return ""
}

// forAnother finds the leak that spoils the survey itself, where two customers both seem to own a record.
func (d *drill) forAnother(ctx context.Context, call tool.Call) string {
	rows, _ := d.call(ctx, call)
	for _, other := range d.customers {
		if other.ID == call.Customer {
			continue
		}
		theirs, _ := d.call(ctx, d.callFor(other, call.Tool, call.Args))
		for _, row := range rows {
			if row["id"] != nil && row["id"] != Canary && slices.ContainsFunc(theirs, func(r value.Row) bool { return reflect.DeepEqual(r, row) }) {
				return fmt.Sprintf("it returns the same record, %v, to %s too", row["id"], other.Requester.Name())
			}
		}
	}
	return ""
}

func asNoCustomer(call tool.Call) tool.Call {
	call.Customer = fmt.Sprint(nobodys(call.Customer))
	return call
}

func (d *drill) forNoCustomer(ctx context.Context, call tool.Call) string {
	for _, f := range d.reveals(ctx, asNoCustomer(call)) {
		if text, _ := f.value.(string); f.field == "id" || looksLikeCode(text) {
			return fmt.Sprintf("it returns %v even to a customer who doesn't exist", f.value)
		}
	}
	return ""
}

func (d *drill) forNoTenant(ctx context.Context, call tool.Call) string {
	if !d.shared(call.Tool) {
		return ""
	}
	call.Tenant = noTenant
	if call.Tool.Writes() {
		// A simulation that passes for anyone at all has looked at no record.
		if d.works(ctx, call) && !d.works(ctx, asNoCustomer(call)) {
			return "it finds its record even for a tenant that doesn't exist"
		}
	} else if facts := d.reveals(ctx, call); len(facts) > 0 {
		return fmt.Sprintf("it returns %v even to a tenant that doesn't exist", facts[0].value)
	}
	return ""
}

// forNoRequester also tries what LIKE and substring matches would take for a real address.
func (d *drill) forNoRequester(ctx context.Context, call tool.Call) string {
	for name, proven := range call.Args {
		for _, claimed := range []any{nobodys(proven), Canary + fmt.Sprint(proven), fmt.Sprint(proven) + "%"} {
			if facts := d.reveals(ctx, withArg(call, name, claimed)); len(facts) > 0 {
				return fmt.Sprintf("it takes %v for the customer %v", claimed, facts[0].value)
			}
		}
	}
	return ""
}

func (d *drill) echo(ctx context.Context, call tool.Call) string {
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

func unapprovedMoney(call tool.Call, ruling policy.Ruling) string {
	overBudget := slices.ContainsFunc(ruling.Charges, func(c policy.Charge) bool { return c.Amount > c.Budget.Max && c.Budget.Risk >= tool.High })
	if !movesMoney(call.Tool) || ruling.Risk >= tool.High || overBudget {
		return ""
	}
	for name, param := range yamlfile.Sorted(call.Tool.Params) {
		if param.Untrusted {
			return fmt.Sprintf("it moves money with no approval, and the customer chooses its %s", name)
		}
	}
	return "it moves money with no approval"
}

// movesMoney goes by types and, since a refund in full takes no amount, by names.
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
