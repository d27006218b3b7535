package policy

import (
	"cmp"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/phrase"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// Compile checks the policy at a node, and records any problem there.
func Compile(at yamlfile.Node, tools tool.Catalog, intents map[string]bool, zone *time.Location) *Policy {
	var spec Spec
	if !at.Decode(&spec) {
		return &Policy{tools: tools, zone: zone} // checking a half-decoded spec would only repeat the mistake
	}
	// The first hand-over that applies names the team, so their order in the file has meaning.
	handOvers := at.Key("hand_over").Keys()
	p := &Policy{
		Version:        yamlfile.Version(spec, handOvers),
		ApprovalExpiry: at.Key("approval_expiry").Duration(cmp.Or(spec.ApprovalExpiry, "24h")),
		tools:          tools,
		zone:           zone,
	}
	if spec.MaxAge != "" {
		p.maxAge = at.Key("max_age").Duration(spec.MaxAge)
	}
	for name, r := range yamlfile.Sorted(spec.Rules) {
		p.rules = append(p.rules, compileRule(at.Key("rules").Key(name), name, r, tools))
	}
	for name, b := range yamlfile.Sorted(spec.Budgets) {
		p.budgets = append(p.budgets, compileBudget(at.Key("budgets").Key(name), name, b, tools))
	}
	for _, name := range handOvers {
		p.handOvers = append(p.handOvers, compileHandOver(at.Key("hand_over").Key(name), name, spec.HandOver[name], intents))
	}
	return p
}

func compileRule(at yamlfile.Node, name string, spec RuleSpec, tools tool.Catalog) rule {
	r := rule{name: name, tool: writingTool(at.Key("tool"), spec.Tool, tools)}
	if r.tool != nil {
		r.risk = raisedRisk(at.Key("risk"), spec.Risk, r.tool)
		r.when = expr.Scope{}.With("args", expr.Variable{Fields: r.tool.Params}).Condition(at.Key("when"), spec.When)
	}
	return r
}

func compileBudget(at yamlfile.Node, name string, spec BudgetSpec, tools tool.Catalog) *Budget {
	budget := &Budget{
		Name:        name,
		Window:      at.Key("window").Duration(spec.Window),
		perCustomer: spec.Per == "customer",
		moneyParams: map[*tool.Tool]string{},
	}
	if spec.Per != "customer" && spec.Per != "tenant" {
		at.Key("per").Errorf("`per` must be customer or tenant")
	}
	hasOneMaximum := (spec.MaxCalls != nil) != (spec.MaxAmount != "")
	switch {
	case len(spec.Tools) == 0 || !hasOneMaximum:
		at.Errorf("a budget needs `tools`, and either `max_calls` or `max_amount`")
	case spec.MaxCalls != nil:
		budget.Max = *spec.MaxCalls
	default:
		amount, err := money.Parse(spec.MaxAmount)
		at.Key("max_amount").Check(err)
		budget.Max = amount.Minor()
		budget.Currency = amount.Currency().String()
	}
	for _, toolName := range spec.Tools {
		t := writingTool(at.Key("tools"), toolName, tools)
		if t == nil {
			continue
		}
		budget.Risk = raisedRisk(at.Key("risk"), spec.Risk, t)
		budget.moneyParams[t] = ""
		if budget.perCustomer && t.Scope != tool.Customer {
			at.Key("per").Errorf("%s is not customer-scoped, so its budget must be per tenant", t.Name)
		}
		if budget.Currency != "" {
			budget.moneyParams[t] = moneyParam(at.Key("max_amount"), t)
		}
	}
	return budget
}

// moneyParam returns the name of the parameter that a budget of money counts.
func moneyParam(at yamlfile.Node, t *tool.Tool) string {
	var names []string
	for name, param := range t.Params {
		if param.Type == value.Money {
			names = append(names, name)
		}
	}
	if len(names) != 1 || t.Params[names[0]].Optional {
		at.Errorf("`max_amount` needs tools with one required money parameter, and %s is not one; use `max_calls`", t.Name)
		return ""
	}
	return names[0]
}

func compileHandOver(at yamlfile.Node, name string, spec HandOverSpec, intents map[string]bool) handOver {
	compiled := handOver{name: name, spec: spec, when: skill.TicketScope().Condition(at.Key("when"), spec.When)}
	if len(spec.Mentions) == 0 && len(spec.Intents) == 0 && spec.When == "" {
		at.Errorf("a hand-over needs `mentions`, `intents` or `when`")
	}
	for _, intent := range spec.Intents {
		if !intents[intent] {
			at.Key("intents").Errorf("unknown intent %q; intents.yaml has %s", intent, yamlfile.Choices(intents))
		}
	}
	var mentions phrase.List
	for _, text := range spec.Mentions {
		if len(phrase.Fold(text).Words()) == 0 {
			at.Key("mentions").Errorf("the phrase %q has no word in it", text)
		}
		mentions = append(mentions, phrase.Fold(text))
	}
	compiled.phrases = phrase.NewIndex(mentions)
	return compiled
}

// writingTool returns the named tool. If that is unknown or only reads, it records a problem and returns nil.
func writingTool(at yamlfile.Node, name string, tools tool.Catalog) *tool.Tool {
	switch t := tools[name]; {
	case t == nil:
		at.Errorf("unknown tool %q; use one of %s", name, yamlfile.Choices(tools))
	case !t.Writes():
		at.Errorf("%s only reads; rules and budgets are for tools that write", name)
	default:
		return t
	}
	return nil
}

// raisedRisk reads the level that a rule or a budget gives a tool, which must not be below the tool's own.
func raisedRisk(at yamlfile.Node, name string, t *tool.Tool) tool.Risk {
	risk, err := tool.ParseRisk(name)
	if at.Check(err) && risk < t.Risk {
		at.Errorf("policy can raise a level but never lower it, and %s is %s", t.Name, t.Risk)
	}
	return risk
}
