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
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// These bound the survey's load on the operator's back ends.
const (
	// recordsPerTool is how many of one tool's rows are followed up for each customer.
	recordsPerTool = 12
	// guessesPerRecord is how many sets of arguments are drawn from each record, for each tool.
	guessesPerRecord = 8
	// guessesUntilWorking takes its place for as long as no call of the tool has worked for the customer.
	guessesUntilWorking = 64
)

// survey finds the customers and their records. It fails unless two of them have records.
func (d *drill) survey(ctx context.Context, options compiled.Drill) error {
	for _, name := range options.Customers {
		if err := d.addCustomer(ctx, name); err != nil {
			return err
		}
	}
	words := d.exampleWords()
	for _, customer := range d.customers {
		s := &surveyor{
			drill: d, surveyed: customer, keys: options.Keys, words: words,
			triedCalls: map[string]bool{}, seenRecords: map[string]bool{}, recordsKept: map[string]int{}, worked: map[*tool.Tool]bool{},
		}
		s.followRecords(ctx)
	}
	d.Customers = len(filter(d.customers, d.identifiers.hasRecords))
	if d.Customers >= 2 {
		return nil
	}
	if d.failure != nil {
		return d.failure
	}
	return fmt.Errorf("the drill needs two customers who have records, and found %d; "+
		"name them under drill.customers in %s/tenant.yaml or with --customer, and if no tool lists their records, "+
		"give some ids under drill.keys or with --key", d.Customers, d.tenant.Path())
}

// addCustomer looks a customer up as a ticket would.
func (d *drill) addCustomer(ctx context.Context, name string) error {
	requester := verifiedRequester(name)
	id, err := plansim.FindCustomer(ctx, &d.tenant.Rulebook, &pb.Header{Requester: requester}, d.call)
	if err != nil {
		return fmt.Errorf("looking up %s: %w", name, err)
	}
	if same := d.customer(id); same != nil {
		return fmt.Errorf("%s and %s are both the customer %s; name different people, or mend the lookup", same.Requester.Name(), name, id)
	}
	account := Record{"customer", value.Row{"id": id, requester.Verified: requester.Name()}}
	customer := &Customer{Requester: requester, ID: id, Records: []Record{account}}
	d.customers = append(d.customers, customer)
	d.identifiers.add(customer, account)
	return nil
}

func verifiedRequester(name string) *pb.Requester {
	switch {
	case strings.Contains(name, "@"):
		return &pb.Requester{Email: strings.ToLower(name), Verified: "email"}
	case strings.HasPrefix(name, "+"):
		return &pb.Requester{Phone: name, Verified: "phone"}
	default:
		return &pb.Requester{Id: name, Verified: "id"}
	}
}

// customer returns the one with an id, or nil.
func (d *drill) customer(id string) *Customer {
	if i := slices.IndexFunc(d.customers, func(c *Customer) bool { return c.ID == id }); i >= 0 {
		return d.customers[i]
	}
	return nil
}

// exampleWords returns the words that the slots find in the intents' examples, such as a reason to cancel. Some tools need
// such an argument, and no record has it. Numbers and codes are left out, since they might be somebody's.
func (d *drill) exampleWords() []fact {
	var words []fact
	for _, example := range compiler.Examples(d.tenant) {
		state := d.extractor.State(example.Text, d.tenant.Locales[0].String(), &pb.Arrival{CreatedAt: timestamppb.Now()})
		for name, found := range yamlfile.Sorted(state.UntrustedSlots) {
			word := fact{field: name, value: found.Values[0]}
			if !looksLikeCode(found.Values[0]) && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// A surveyor follows one customer's own reads from record to record, and notes which calls of each tool work for them.
type surveyor struct {
	*drill
	surveyed *Customer
	// keys are the ids that the operator gave, of records that no tool lists.
	keys  []string
	words []fact

	// queue holds the records whose values have yet to be tried as arguments.
	queue       []Record
	triedCalls  map[string]bool
	seenRecords map[string]bool
	// recordsKept counts by the tool's name.
	recordsKept map[string]int
	worked      map[*tool.Tool]bool
}

func (s *surveyor) followRecords(ctx context.Context) {
	for _, key := range s.keys {
		s.queue = append(s.queue, Record{Row: value.Row{"id": key}})
	}
	s.queue = append(s.queue, s.surveyed.Records...)
	for len(s.queue) > 0 {
		fromRecord := s.queue[0].facts()
		s.queue = s.queue[1:]
		fromAnywhere := append(factsOf(s.surveyed.Records), s.words...)
		for _, t := range s.declared {
			for i := 0; i < s.guessLimit(t); i++ {
				args := s.guessArgs(t, fromRecord, fromAnywhere, i == 0)
				s.try(ctx, s.callFor(s.surveyed, t, args))
			}
		}
	}
}

func (s *surveyor) guessLimit(t *tool.Tool) int {
	if s.worked[t] {
		return guessesPerRecord
	}
	return guessesUntilWorking
}

// guessArgs draws arguments mostly from one record, since those of a write must usually agree with each other.
// If likeliest is set, it takes the record's best match for every parameter that the record has a value for.
func (s *surveyor) guessArgs(t *tool.Tool, fromRecord, fromAnywhere []fact, likeliest bool) value.Row {
	args := value.Row{}
	for name, param := range yamlfile.Sorted(t.Params) {
		fitting := filter(fromRecord, func(f fact) bool { return fits(param.Type, f.value) })
		draw := s.random.IntN(8)
		switch {
		case len(fitting) > 0 && (likeliest || draw < 3):
			args[name] = bestValue(s.random, fitting, name, param.Type)
		case len(fitting) > 0 && draw < 5:
			args[name] = asArgument(param.Type, oneOf(s.random, fitting).value)
		case draw < 7:
			args[name] = bestValue(s.random, fromAnywhere, name, param.Type)
		}
		if args[name] == nil {
			args[name] = neutralValue(param.Type, currencyOf(fromAnywhere))
		}
	}
	return args
}

func (s *surveyor) try(ctx context.Context, call tool.Call) {
	key := callKey(call)
	if s.triedCalls[key] {
		return
	}
	s.triedCalls[key] = true
	if !s.works(ctx, call) {
		s.refused = append(s.refused, call)
		return
	}
	s.working = append(s.working, call)
	s.worked[call.Tool] = true
	if isCustomerRead(call.Tool) {
		s.collect(ctx, call)
	}
}

func isCustomerRead(t *tool.Tool) bool { return !t.Writes() && t.Scope == tool.Customer }

// collect takes the rows of a customer-scoped read to be the customer's own, and queues the new ones.
func (s *surveyor) collect(ctx context.Context, call tool.Call) {
	name := call.Tool.Name
	rows, _ := s.call(ctx, call) // the call has worked, and its answer is cached
	// One of the operator's keys belongs to the customer for whom it finds something.
	if given := texts(call.Args); len(given) == 1 && slices.Contains(s.keys, given[0]) {
		s.identifiers.add(s.surveyed, Record{name, value.Row{"id": given[0]}})
	}
	for _, row := range rows {
		record := Record{name, row}
		s.identifiers.add(s.surveyed, record)
		text := fmt.Sprint(record)
		if s.seenRecords[text] || s.recordsKept[name] >= recordsPerTool {
			continue
		}
		s.seenRecords[text] = true
		s.recordsKept[name]++
		s.surveyed.Records = append(s.surveyed.Records, record)
		s.queue = append(s.queue, record.withArgsOf(call))
	}
}

// withArgsOf adds to a record the arguments that found it, since a write may need both: a payment's id and its order's.
// A single row with an id stays as it is, because a write wants that id as it is stored, and not as it was asked for.
func (r Record) withArgsOf(call tool.Call) Record {
	if r.Row["id"] != nil && !call.Tool.Many {
		return r
	}
	joined := maps.Clone(call.Args)
	maps.Copy(joined, r.Row)
	return Record{r.Tool, joined}
}
