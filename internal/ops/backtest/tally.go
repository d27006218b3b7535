package backtest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A Tally sums up what one configuration would do.
type Tally struct {
	Name     string `json:"configuration"`
	Statuses Counts `json:"statuses"`
	// Intents is divided by status. A ticket that was refused before it was read has the empty intent.
	Intents Breakdown `json:"intents"`
	// Approvals counts tickets by the grounds on which they need approval. A ticket may have several.
	Approvals Counts `json:"approval_grounds"`
	// Reasons says why tickets reach people. It is divided by cause, or by intent if the outcome names no cause.
	Reasons Breakdown `json:"reasons"`
	Teams   Counts    `json:"teams"`
	// Writes counts calls by tool, other than replies and notes.
	Writes Counts       `json:"writes"`
	Money  []MoneyTotal `json:"money"`
}

// A MoneyTotal adds up one money parameter of one tool, in one currency.
type MoneyTotal struct {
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
	// Nothing is left nil, so that JSON has an empty object or list and never null.
	return &Tally{
		Name:      name,
		Statuses:  Counts{},
		Intents:   Breakdown{},
		Approvals: Counts{},
		Reasons:   Breakdown{},
		Teams:     Counts{},
		Writes:    Counts{},
		Money:     []MoneyTotal{},
	}
}

func (t *Tally) add(r *Result) error {
	ended := r.Outcome
	t.Statuses[ended.Status]++
	t.Intents.add(ended.Intent, ended.Status)
	for _, ground := range r.grounds {
		t.Approvals[ground]++
	}
	if ended.Status == outcome.Escalated || ended.Status == outcome.Quarantined {
		t.Reasons.add(ended.Reason, cmp.Or(r.Cause(), ended.Intent))
		if ended.Team != "" {
			t.Teams[ended.Team]++
		}
	}
	for _, effect := range ended.Effects {
		if !isReplyOrNote(effect) {
			t.Writes[effect.Tool]++
		}
	}
	for _, p := range r.payments {
		if err := t.addPayment(p, ended.Status == outcome.AwaitingApproval); err != nil {
			return fmt.Errorf("adding up %s: %w", p.tool, err)
		}
	}
	return nil
}

func (t *Tally) addPayment(p payment, needsApproval bool) error {
	total, err := t.totalFor(p)
	if err != nil {
		return err
	}
	total.Calls++
	part := &total.Unattended
	if needsApproval {
		part = &total.Approved
	}
	if err := part.add(p.amount); err != nil {
		return err
	}
	return total.Total.add(p.amount)
}

// totalFor returns the entry of Money that a payment belongs to, and adds it if there is none. Money stays sorted.
func (t *Tally) totalFor(p payment) (*MoneyTotal, error) {
	currency := p.amount.Currency().String()
	zero, err := money.FromMinor(0, currency)
	if err != nil {
		return nil, err
	}
	empty := MoneyTotal{Currency: currency, Tool: p.tool, Param: p.param, Unattended: Sum{zero}, Approved: Sum{zero}, Total: Sum{zero}}
	i, found := slices.BinarySearchFunc(t.Money, empty, func(a, b MoneyTotal) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Param, b.Param))
	})
	if !found {
		t.Money = slices.Insert(t.Money, i, empty)
	}
	return &t.Money[i], nil
}
