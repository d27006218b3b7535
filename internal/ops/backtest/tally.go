package backtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// Counts holds a number for each name.
type Counts map[string]int

// A Count is one of them.
type Count struct {
	Name string
	N    int
}

// Total adds them up.
func (c Counts) Total() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// Ranked puts the largest first.
func (c Counts) Ranked() (ranked []Count) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		ranked = append(ranked, Count{name, c[name]})
	}
	slices.SortStableFunc(ranked, func(a, b Count) int { return b.N - a.N })
	return ranked
}

// Top returns the largest few, and then the rest as one.
func (c Counts) Top(most int) []Count {
	ranked := c.Ranked()
	if len(ranked) <= most+1 {
		return ranked
	}
	rest := Count{Name: fmt.Sprintf("%d others", len(ranked)-most)}
	for _, count := range ranked[most:] {
		rest.N += count.N
	}
	return append(ranked[:most], rest)
}

// A Breakdown divides each of some counts further.
type Breakdown map[string]Counts

func (b Breakdown) add(name, part string) {
	if b[name] == nil {
		b[name] = Counts{}
	}
	b[name][part]++
}

// Totals leaves out the parts.
func (b Breakdown) Totals() Counts {
	totals := Counts{}
	for name, parts := range b {
		totals[name] = parts.Total()
	}
	return totals
}

// A Tally sums up what one configuration would do.
type Tally struct {
	Name     string `json:"configuration"`
	Statuses Counts `json:"statuses"`
	// Intents is divided by status. A ticket that was refused before it was read has the empty intent.
	Intents Breakdown `json:"intents"`
	// Approvals counts tickets by each ground, and a ticket may have several.
	Approvals Counts `json:"approval_grounds"`
	// Reasons says why tickets reach people. It is divided by cause or, for want of one, by intent.
	Reasons Breakdown `json:"reasons"`
	Teams   Counts    `json:"teams"`
	// Writes counts calls by tool, other than replies and notes.
	Writes Counts `json:"writes"`
	Money  []Flow `json:"money"`
}

// A Flow totals one money parameter of one tool, in one currency.
type Flow struct {
	Currency string `json:"currency"`
	Tool     string `json:"tool"`
	Param    string `json:"param"`
	Calls    int    `json:"calls"`
	// Unattended would move with nobody asked, and Approved once a supervisor agreed.
	Unattended Sum `json:"unattended"`
	Approved   Sum `json:"after_approval"`
	Total      Sum `json:"total"`
}

// A Sum is an amount that JSON carries as text, such as "USD 49.90".
type Sum struct{ money.Amount }

// MarshalText implements encoding.TextMarshaler.
func (s Sum) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s *Sum) add(amount money.Amount) (err error) {
	s.Amount, err = s.Add(amount)
	return err
}

func newTally(name string) *Tally {
	return &Tally{Name: name, Statuses: Counts{}, Intents: Breakdown{}, Approvals: Counts{}, Reasons: Breakdown{}, Teams: Counts{}, Writes: Counts{}, Money: []Flow{}}
}

func (t *Tally) add(r *Result) error {
	o := r.Outcome
	t.Statuses[o.Status]++
	t.Intents.add(o.Intent, o.Status)
	for _, ground := range r.grounds {
		t.Approvals[ground]++
	}
	if o.Status == outcome.Escalated || o.Status == outcome.Quarantined {
		t.Reasons.add(o.Reason, cmp.Or(r.Cause(), o.Intent))
		if o.Team != "" {
			t.Teams[o.Team]++
		}
	}
	for _, effect := range o.Effects {
		if !isText(effect) {
			t.Writes[effect.Tool]++
		}
	}
	for _, p := range r.payments {
		if err := t.pay(p, o.Status == outcome.AwaitingApproval); err != nil {
			return fmt.Errorf("adding up %s: %w", p.tool, err)
		}
	}
	return nil
}

func (t *Tally) pay(p payment, needsApproval bool) error {
	zero, err := money.FromMinor(0, p.amount.Currency().String())
	if err != nil {
		return err
	}
	fresh := Flow{Currency: zero.Currency().String(), Tool: p.tool, Param: p.param, Unattended: Sum{zero}, Approved: Sum{zero}, Total: Sum{zero}}
	i, found := slices.BinarySearchFunc(t.Money, fresh, func(a, b Flow) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Param, b.Param))
	})
	if !found {
		t.Money = slices.Insert(t.Money, i, fresh)
	}
	flow := &t.Money[i]
	part := &flow.Unattended
	if flow.Calls++; needsApproval {
		part = &flow.Approved
	}
	return cmp.Or(part.add(p.amount), flow.Total.add(p.amount))
}
