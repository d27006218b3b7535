package policy

import (
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/tool"
)

// A Budget limits a total over a sliding window. The ledger keeps the totals.
type Budget struct {
	Name   string
	Window time.Duration
	// Max counts calls or, if Currency is set, that currency's minor units.
	Max      int64
	Currency string
	// Risk is the level of a call that goes over.
	Risk tool.Risk

	perCustomer bool
	// moneyParams has a key for each tool that the budget covers: its money parameter, or "" if calls are counted.
	moneyParams map[*tool.Tool]string
}

// A Charge is what one call takes from one budget.
type Charge struct {
	Budget *Budget
	// Customer is empty if the budget is the whole tenant's.
	Customer string
	Amount   int64
}

// CustomerWindow returns how far back the budgets per customer look.
func (p *Policy) CustomerWindow() (longest time.Duration) {
	for _, b := range p.budgets {
		if b.perCustomer {
			longest = max(longest, b.Window)
		}
	}
	return longest
}

// charge adds to a ruling what a call takes from the budget, if the budget covers the call's tool.
// An amount in another currency can't be counted, so it is treated as over the budget.
func (b *Budget) charge(ruling *Ruling, call tool.Call) {
	param, covered := b.moneyParams[call.Tool]
	if !covered {
		return
	}
	charge := Charge{Budget: b, Amount: 1}
	if b.perCustomer {
		charge.Customer = call.Customer
	}
	if param != "" {
		amount, _ := call.Args[param].(money.Amount)
		if amount.Currency().String() != b.Currency {
			ruling.Raise(b.Risk, "budget %s can't count %s", b.Name, amount.Currency())
			return
		}
		// Count the absolute value, so that a negative amount doesn't make room for a larger one.
		charge.Amount = max(amount.Minor(), -amount.Minor())
	}
	ruling.Charges = append(ruling.Charges, charge)
}
