package tool

import (
	"math"
	"reflect"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/sqltext"
)

// SQL is the compiled statements of an sql tool.
type SQL struct {
	Database string
	// Read is a Low tool's query, or the one that predicts a write's result.
	Read sqltext.Statement
	// Writes run in one transaction, and the last gives the result.
	Writes []sqltext.Statement
}

// compileSQL returns the declaration of the database that the tool runs on.
func (t *Tool) compileSQL(spec Spec, databases map[string]Database) Database {
	if !reflect.ValueOf(spec.Result).IsZero() || !reflect.ValueOf(spec.Responses).IsZero() {
		t.At.Errorf("`result` and `responses` are for http and mcp tools; name columns in the SQL itself")
		return Database{}
	}
	name, database, ok := chooseBackend(t.At, "database", spec.Database, databases)
	if !ok {
		return Database{}
	}
	t.SQL = &SQL{Database: name}
	t.RepeatWithin = math.MaxInt64 // the database records each write's effect key in the same transaction
	if t.Writes() {
		t.compileSQLWrite(spec, database)
		return database
	}
	t.SQL.Read = t.compileQuery("sql", spec.SQL, database, "a low tool only reads: make this one SELECT, or raise the risk")
	if spec.Simulate != "" {
		t.At.Key("simulate").Errorf("a low tool runs for real in simulation; remove `simulate`")
	}
	return database
}

func (t *Tool) compileSQLWrite(spec Spec, database Database) {
	at := t.At.Key("sql")
	mayRun := t.Risk != Critical
	if mayRun && database.Postgres != nil && database.Postgres.Write == "" {
		at.Errorf("the tool writes, so tenant.yaml must give %s a `write` URL", t.SQL.Database)
	}
	if spec.Simulate != "" {
		t.SQL.Read = t.compileQuery("simulate", spec.Simulate, database, "simulation changes nothing: make this one SELECT")
	} else if mayRun {
		at.Errorf("a tool that writes needs `simulate`: a SELECT that gives the rows that the write would return")
	}
	t.SQL.Writes = t.compileStatements("sql", spec.SQL, database)
	for i, statement := range t.SQL.Writes {
		isLast := i == len(t.SQL.Writes)-1
		if !statement.OnlyTouchesRows() {
			at.Errorf("only SELECT, INSERT, UPDATE and DELETE are allowed; Interlock opens the transaction itself")
		} else if isLast && len(t.Returns) > 0 && !statement.GivesRows() {
			at.Errorf("the tool has `returns`, so its last statement needs RETURNING")
		}
	}
}

// compileQuery compiles the SQL under a key, and records the problem unless it is one statement that only reads.
func (t *Tool) compileQuery(key, text string, database Database, problem string) sqltext.Statement {
	all := t.compileStatements(key, text, database)
	if len(all) == 0 {
		return sqltext.Statement{}
	}
	if len(all) > 1 || !all[0].OnlyReads() {
		t.At.Key(key).Errorf("%s", problem)
	}
	return all[0]
}

// compileStatements parses the SQL under a key, and checks that each statement names the tenant and the customer where it must.
func (t *Tool) compileStatements(key, text string, database Database) []sqltext.Statement {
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
