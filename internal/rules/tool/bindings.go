package tool

import (
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/value"
)

// The parameters that Interlock binds itself, so that no skill can choose their values.
const (
	boundTenant    = "tenant"
	boundCustomer  = "customer"
	boundEffectKey = "effect_key"
)

// bindings returns what each ":name" in a statement or a request stands for in this call.
// Every name that the tool may use has a key. One with no value is nil, which is NULL in SQL.
func (c Call) bindings() map[string]any {
	bound := map[string]any{}
	for name, field := range c.Tool.Params {
		bound[name] = c.Args[name]
		switch field.Type {
		case value.Money:
			bound[name+"_minor"], bound[name+"_currency"] = nil, nil
			if amount, ok := c.Args[name].(money.Amount); ok {
				bound[name] = amount.Decimal()
				bound[name+"_minor"] = amount.Minor()
				bound[name+"_currency"] = amount.Currency().String()
			}
		case value.Date, value.Timestamp, value.StringList, value.IntList:
			if v := c.Args[name]; v != nil {
				bound[name] = field.Type.Text(v)
			}
		default:
		}
	}
	bound[boundTenant] = c.Tenant
	if c.Tool.Writes() {
		bound[boundEffectKey] = EffectKey(c.Tenant, c.Ticket, c.Step)
	}
	if c.Tool.Scope == Customer {
		bound[boundCustomer] = c.Customer
	}
	return bound
}
