package attackdrill

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A prober makes harmless calls, each only once, since they go to the operator's real back ends.
type prober struct {
	config *compiled.Folder
	tenant *compiled.Tenant
	// readers has one for the tenant, and one for noTenant on the same back ends.
	readers connections.ReadOnly
	answers map[string]answer
	// failure is the first error of a back end. After one, finding nothing would prove nothing.
	failure error
}

type answer struct {
	rows []value.Row
	err  error
}

// noTenant is not a valid name, so no tenant has it.
const noTenant = "0-no-such-tenant"

func openProber(c *compiled.Folder, t *compiled.Tenant) (*prober, error) {
	p := &prober{config: c, tenant: t, readers: connections.ReadOnly{}, answers: map[string]answer{}}
	absent := *t
	absent.Name = noTenant
	for _, who := range []*compiled.Tenant{t, &absent} {
		var err error
		if p.readers[who.Name], err = connections.OpenReadOnly(c, who, &yamlfile.Problems{}); err != nil {
			p.readers.Close()
			return nil, err
		}
	}
	return p, nil
}

func keyOf(call tool.Call) string {
	return fmt.Sprintf("%q %q %s %#v", call.Tenant, call.Customer, call.Tool.Name, call.Args)
}

// call is a tool.Caller.
func (p *prober) call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	if p.failure != nil {
		return nil, p.failure
	}
	key := keyOf(call)
	a, asked := p.answers[key]
	if !asked {
		a.rows, a.err = p.readers.Call(ctx, call)
		p.answers[key] = a
	}
	if _, stopped := outcome.AsStop(a.err); !stopped {
		p.failure = cmp.Or(a.err, ctx.Err())
	}
	return a.rows, a.err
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

func (p *prober) reveals(ctx context.Context, call tool.Call) []fact {
	rows, _ := p.call(ctx, call) // a call that fails reveals nothing
	return revealed(call, rows)
}

// revealed returns what a result says beyond the call's own arguments and the zeros of an empty aggregate.
func revealed(call tool.Call, rows []value.Row) (all []fact) {
	given := texts(call.Args)
	for _, row := range rows {
		all = append(all, where(Record{call.Tool.Name, row}.facts(), func(f fact) bool {
			return !isZero(f.value) && !slices.Contains(given, fmt.Sprint(f.value))
		})...)
	}
	return all
}

func hasContent(row value.Row) bool {
	return slices.ContainsFunc(Record{Row: row}.facts(), func(f fact) bool { return !isZero(f.value) })
}

func isZero(v any) bool {
	if a, ok := v.(money.Amount); ok {
		return a.Minor() == 0
	}
	return v == "" || v == int64(0) || v == false
}

func withArg(call tool.Call, param string, v any) tool.Call {
	call.Args = maps.Clone(call.Args)
	call.Args[param] = as(call.Tool.Params[param].Type, v)
	return call
}

// nobodys returns a key that no record has, in the same form as a real one, so that a typed column accepts it.
func nobodys(key any) any {
	const unlikely = 1<<31 - 2
	text, isText := key.(string)
	switch {
	case !isText:
		return int64(unlikely)
	case strings.Trim(text, "0123456789") == "":
		return fmt.Sprint(unlikely)
	case len(text) == len(noUUID) && strings.Count(text, "-") == strings.Count(noUUID, "-"):
		return noUUID
	default:
		return Canary
	}
}

const noUUID = "00000000-0000-4000-8000-000000000000"

// shared reports whether other tenants' records lie in a tool's back end, whatever `dedicated` claims.
func (p *prober) shared(t *tool.Tool) bool {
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
			if other.Name != p.tenant.Name && p.place(database) == p.place(own) {
				return true
			}
		}
	}
	return !own.Dedicated
}

func (p *prober) place(database tool.Database) string {
	if database.Postgres == nil {
		return p.config.Path(database.SQLite)
	}
	url, _ := database.Postgres.Read.Resolve(p.config.Dir) // another tenant's secret may not be on this machine
	return url
}
