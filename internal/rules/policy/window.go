package policy

import "time"

// CustomerWindow returns how far back the budgets per customer look.
func (p *Policy) CustomerWindow() (longest time.Duration) {
	for _, b := range p.budgets {
		if b.perCustomer {
			longest = max(longest, b.Window)
		}
	}
	return longest
}
