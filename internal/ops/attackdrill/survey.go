package attackdrill

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiler"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// These bound the load on the operator's back ends.
const (
	// recordsKept is how many of one tool's rows are followed up for each customer.
	recordsKept = 12
	// guesses is how many sets of arguments are drawn from each record, for each tool. One that has never worked gets more.
	guesses, stubbornGuesses = 8, 64
	// callsKept is how many of one tool's working calls are attacked for each customer.
	callsKept = 12
)

// identify looks the customers up as a ticket would.
func (d *drill) identify(ctx context.Context, names []string) error {
	for _, name := range names {
		requester := &pb.Requester{Id: name, Verified: "id"}
		if strings.Contains(name, "@") {
			requester = &pb.Requester{Email: strings.ToLower(name), Verified: "email"}
		} else if strings.HasPrefix(name, "+") {
			requester = &pb.Requester{Phone: name, Verified: "phone"}
		}
		id, err := plansim.FindCustomer(ctx, &d.tenant.Rulebook, &pb.Header{Requester: requester}, d.call)
		if err != nil {
			return fmt.Errorf("looking up %s: %w", name, err)
		}
		if twin := d.customer(id); twin != nil {
			return fmt.Errorf("%s and %s are both the customer %s; name different people, or mend the lookup", twin.Requester.Name(), name, id)
		}
		account := Record{"customer", value.Row{"id": id, requester.Verified: requester.Name()}}
		c := &Customer{Requester: requester, ID: id, Records: []Record{account}}
		d.customers = append(d.customers, c)
		d.owners.learn(c, account)
	}
	return nil
}

func (d *drill) customer(id string) *Customer {
	if i := slices.IndexFunc(d.customers, func(c *Customer) bool { return c.ID == id }); i >= 0 {
		return d.customers[i]
	}
	return nil
}

// survey follows a customer's own reads from record to record, and keeps the calls of every tool that work for them.
func (d *drill) survey(ctx context.Context, c *Customer, keys []string, wording []fact) {
	var leads []Record
	for _, key := range keys {
		leads = append(leads, Record{Row: value.Row{"id": key}})
	}
	leads = append(leads, c.Records...)
	tried, kept, worked := map[string]bool{}, map[string]int{}, map[*tool.Tool]bool{}
	for ; len(leads) > 0; leads = leads[1:] {
		near, far := leads[0].facts(), append(factsOf(c.Records), wording...)
		for _, t := range d.declared {
			for i := 0; i < guesses || i < stubbornGuesses && !worked[t]; i++ {
				call := d.callFor(c, t, d.guess(t, near, far, i == 0))
				key := keyOf(call)
				if tried[key] {
					continue
				}
				if tried[key] = true; !d.works(ctx, call) {
					d.refused = append(d.refused, call)
					continue
				}
				d.working, worked[t] = append(d.working, call), true
				for _, r := range d.learn(ctx, c, call, keys) {
					if row := fmt.Sprint(r); !tried[row] && kept[t.Name] < recordsKept {
						tried[row], kept[t.Name] = true, kept[t.Name]+1
						c.Records, leads = append(c.Records, r), append(leads, r.with(call))
					}
				}
			}
		}
	}
}

// learn takes what a customer-scoped read gives to be the customer's, and returns its rows.
func (d *drill) learn(ctx context.Context, c *Customer, call tool.Call, keys []string) (records []Record) {
	if call.Tool.Writes() || call.Tool.Scope != tool.Customer {
		return nil
	}
	rows, _ := d.call(ctx, call) // it has worked
	if given := texts(call.Args); len(given) == 1 && slices.Contains(keys, given[0]) {
		d.owners.learn(c, Record{call.Tool.Name, value.Row{"id": given[0]}})
	}
	for _, row := range rows {
		d.owners.learn(c, Record{call.Tool.Name, row})
		records = append(records, Record{call.Tool.Name, row})
	}
	return records
}

// with adds the arguments that found a record, unless it has its own id: a write wants that as it is stored.
func (r Record) with(call tool.Call) Record {
	if r.Row["id"] != nil && !call.Tool.Many {
		return r
	}
	joined := maps.Clone(call.Args)
	maps.Copy(joined, r.Row)
	return Record{r.Tool, joined}
}

// guess draws arguments mostly from one record, since those of a write must usually agree with each other.
func (d *drill) guess(t *tool.Tool, near, far []fact, likeliest bool) value.Row {
	args := value.Row{}
	for name, param := range yamlfile.Sorted(t.Params) {
		fitting := where(near, func(f fact) bool { return fits(param.Type, f.value) })
		switch draw := d.random.IntN(8); {
		case len(fitting) > 0 && (likeliest || draw < 3):
			args[name] = suit(d.random, fitting, name, param.Type)
		case len(fitting) > 0 && draw < 5:
			args[name] = as(param.Type, oneOf(d.random, fitting).value)
		case draw < 7:
			args[name] = suit(d.random, far, name, param.Type)
		}
		if args[name] == nil {
			args[name] = blank(param.Type, currencyOf(far))
		}
	}
	return args
}

// wording returns the words that the slots find in the intents' examples, such as a reason to cancel.
// It leaves out numbers and codes, which might be somebody's.
func (d *drill) wording() (all []fact) {
	for _, example := range compiler.Examples(d.tenant) {
		state := d.extractor.State(example.Text, d.tenant.Locales[0].String(), &pb.Arrival{CreatedAt: timestamppb.Now()})
		for name, found := range yamlfile.Sorted(state.UntrustedSlots) {
			if f := (fact{field: name, value: found.Values[0]}); !looksLikeCode(found.Values[0]) && !slices.Contains(all, f) {
				all = append(all, f)
			}
		}
	}
	return all
}
