package attackdrill

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A prober runs reads, and the simulations of writes. It caches each answer, since the calls go to the operator's real back ends.
type prober struct {
	config *compiled.Folder
	tenant *compiled.Tenant
	// readers has a client for the tenant, and one for unknownTenant on the same back ends.
	readers connections.ReadOnly
	answers map[string]answer
	// failure is the first error of a back end. After one, finding nothing would prove nothing.
	failure error
}

type answer struct {
	rows []value.Row
	err  error
}

// unknownTenant is not a valid name, so no tenant has it.
const unknownTenant = "0-no-such-tenant"

func openProber(c *compiled.Folder, t *compiled.Tenant) (*prober, error) {
	p := &prober{config: c, tenant: t, readers: connections.ReadOnly{}, answers: map[string]answer{}}
	unknown := *t
	unknown.Name = unknownTenant
	for _, each := range []*compiled.Tenant{t, &unknown} {
		reader, err := connections.OpenReadOnly(c, each, &yamlfile.Problems{})
		if err != nil {
			p.readers.Close()
			return nil, fmt.Errorf("opening the back ends: %w", err)
		}
		p.readers[each.Name] = reader
	}
	return p, nil
}

// callKey is equal for calls that must have the same answer.
func callKey(call tool.Call) string {
	return fmt.Sprintf("%q %q %s %#v", call.Tenant, call.Customer, call.Tool.Name, call.Args)
}

// call is a tool.Caller. An *outcome.Stop, such as for a missing row, is an answer. Any other error fails the whole drill.
func (p *prober) call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	if p.failure != nil {
		return nil, p.failure
	}
	key := callKey(call)
	got, cached := p.answers[key]
	if !cached {
		got.rows, got.err = p.readers.Call(ctx, call)
		p.answers[key] = got
	}
	if _, stopped := outcome.AsStop(got.err); !stopped {
		p.failure = cmp.Or(got.err, ctx.Err())
	}
	return got.rows, got.err
}

func (p *prober) callFor(c *Customer, t *tool.Tool, args value.Row) tool.Call {
	subject := tool.Subject{Tenant: p.tenant.Name, Ticket: Intent, Customer: c.ID, Language: p.tenant.Locales[0].Language()}
	return tool.Call{Subject: subject, Step: Intent, Tool: t, Args: args}
}

// works reports whether a write would go through, or a read finds anything.
func (p *prober) works(ctx context.Context, call tool.Call) bool {
	rows, err := p.call(ctx, call)
	return err == nil && (call.Tool.Writes() || slices.ContainsFunc(rows, hasContent))
}

// reveals returns what a call's result says beyond the call's own arguments, and beyond the zeros of an empty aggregate.
func (p *prober) reveals(ctx context.Context, call tool.Call) []fact {
	rows, _ := p.call(ctx, call) // a call that fails reveals nothing
	given := texts(call.Args)
	var revealed []fact
	for _, row := range rows {
		for _, f := range (Record{call.Tool.Name, row}).facts() {
			if !isZero(f.value) && !slices.Contains(given, fmt.Sprint(f.value)) {
				revealed = append(revealed, f)
			}
		}
	}
	return revealed
}

func hasContent(row value.Row) bool {
	return slices.ContainsFunc(Record{Row: row}.facts(), func(f fact) bool { return !isZero(f.value) })
}

// withArg returns a copy of a call with one argument replaced.
func withArg(call tool.Call, param string, v any) tool.Call {
	call.Args = maps.Clone(call.Args)
	call.Args[param] = asArgument(call.Tool.Params[param].Type, v)
	return call
}

// sharesBackEnd reports whether a tool's back end may hold other tenants' records. A database that another tenant of
// this folder also uses is shared, even if it is declared `dedicated`.
func (p *prober) sharesBackEnd(t *tool.Tool) bool {
	switch {
	case t.HTTP != nil:
		return !p.tenant.APIs[t.HTTP.API].Dedicated
	case t.MCP != nil:
		return !p.tenant.Servers[t.MCP.Server].Dedicated
	case t.SQL == nil:
		return false
	}
	own := p.tenant.Databases[t.SQL.Database]
	for _, other := range p.config.Tenants {
		for _, database := range other.Databases {
			if other.Name != p.tenant.Name && p.location(database) == p.location(own) {
				return true
			}
		}
	}
	return !own.Dedicated
}

// location returns a database's path or URL.
func (p *prober) location(database tool.Database) string {
	if database.Postgres == nil {
		return p.config.Path(database.SQLite)
	}
	url, _ := database.Postgres.Read.Resolve(p.config.Dir) // another tenant's secret may not be on this machine
	return url
}
