package tool

import (
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/sqltext"
	"github.com/interlock/interlock/internal/rules/value"
)

// The parameters that the runtime binds.
const (
	boundTenant    = "tenant"
	boundCustomer  = "customer"
	boundEffectKey = "effect_key"
)

// SQL is the body of an sql tool.
type SQL struct {
	Database string
	// Read is a Low tool's query, or the one that predicts a write's result.
	Read sqltext.Statement
	// Writes run in one transaction, and the last gives the result.
	Writes []sqltext.Statement
}

func compileSQL(t *Tool, spec Spec, databases map[string]Database) *SQL {
	name, database, ok := choose(t.At, "database", spec.Database, databases)
	if !ok {
		return nil
	}
	if t.Writes() && t.Risk != Critical && database.Postgres != nil && database.Postgres.Write == "" {
		t.At.Key("sql").Errorf("the tool writes, so tenant.yaml must give %s a `write` URL", name)
	}
	body := &SQL{Database: name}
	switch {
	case !t.Writes():
		body.Read = t.query("sql", spec.SQL, database, "a low tool only reads: make this one SELECT, or raise the risk")
		if spec.Simulate != "" {
			t.At.Key("simulate").Errorf("a low tool runs for real in simulation; remove `simulate`")
		}
		return body
	case spec.Simulate != "":
		body.Read = t.query("simulate", spec.Simulate, database, "simulation changes nothing: make this one SELECT")
	case t.Risk != Critical:
		t.At.Key("sql").Errorf("a tool that writes needs `simulate`: a SELECT that gives the rows that the write would return")
	}
	body.Writes = t.statements("sql", spec.SQL, database)
	for i, s := range body.Writes {
		if !s.OnlyTouchesRows() {
			t.At.Key("sql").Errorf("only SELECT, INSERT, UPDATE and DELETE are allowed; Interlock opens the transaction itself")
		} else if i == len(body.Writes)-1 && len(t.Returns) > 0 && !s.GivesRows() {
			t.At.Key("sql").Errorf("the tool has `returns`, so its last statement needs RETURNING")
		}
	}
	return body
}

func (t *Tool) query(key, text string, database Database, advice string) sqltext.Statement {
	all := t.statements(key, text, database)
	if len(all) == 0 {
		return sqltext.Statement{}
	}
	if len(all) > 1 || !all[0].OnlyReads() {
		t.At.Key(key).Errorf("%s", advice)
	}
	return all[0]
}

func (t *Tool) statements(key, text string, database Database) []sqltext.Statement {
	at := t.At.Key(key)
	parse := sqltext.Parse
	if database.Postgres != nil {
		parse = sqltext.ParsePostgres
	}
	all, err := parse(text)
	at.Check(err)
	known := Call{Tool: t}.bindings()
	for _, s := range all {
		if !database.Dedicated && !s.Uses(boundTenant) {
			at.Errorf("every statement must use :tenant, unless tenant.yaml says that the database is `dedicated`")
		}
		if t.Scope == Customer && !s.Uses(boundCustomer) {
			at.Errorf("every statement of a customer-scoped tool must use :customer")
		}
		for _, name := range s.Params {
			if _, ok := known[name]; !ok {
				at.Errorf(":%s is not a parameter; this tool has %s", name, yamlfile.Choices(known))
			}
		}
	}
	return all
}

// Bind returns the call's values in the order of the statement's parameters.
func (c Call) Bind(s sqltext.Statement) []any {
	bindings := c.bindings()
	args := make([]any, len(s.Params))
	for i, name := range s.Params {
		args[i] = bindings[name]
	}
	return args
}

// bindings has a key for every parameter that SQL may name. One with no value is NULL.
func (c Call) bindings() map[string]any {
	b := map[string]any{}
	for name, field := range c.Tool.Params {
		b[name] = c.Args[name]
		switch field.Type {
		case value.Money:
			b[name+"_minor"], b[name+"_currency"] = nil, nil
			if a, ok := c.Args[name].(money.Amount); ok {
				b[name], b[name+"_minor"], b[name+"_currency"] = a.Decimal(), a.Minor(), a.Currency().String()
			}
		case value.Date, value.Timestamp, value.StringList, value.IntList:
			if v := c.Args[name]; v != nil {
				b[name] = field.Type.Text(v)
			}
		default:
		}
	}
	b[boundTenant] = c.Tenant
	if c.Tool.Writes() {
		b[boundEffectKey] = EffectKey(c.Tenant, c.Ticket, c.Step)
	}
	if c.Tool.Scope == Customer {
		b[boundCustomer] = c.Customer
	}
	return b
}
