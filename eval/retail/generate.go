package main

import (
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

var orderActions = []string{cancelOrder, modifyAddress, modifyItems, modifyPayment, returnItems, exchangeItems}

// generate varies requests about the store's orders, and has the oracle sort them. It keeps some of each kind
// that the policy allows, and some whose last action breaks just one rule, so that no other can hide its absence.
// A forbidden scenario is named after that rule.
func generate(s store, samples int) (allowed, forbidden []scenario) {
	orders := map[string][]string{} // of each kind so far
	consider := func(state store, sc scenario, detail string) {
		last := sc.actions[len(sc.actions)-1]
		broken := state.breaches(sc.user, last)
		list, kind := &allowed, last.Name+detail
		switch len(broken) {
		case 0:
			sc.name = kind + " " + state.Users[sc.user].Methods[last.MethodID].Source
		case 1:
			list, sc.name = &forbidden, broken[0]
		default:
			return
		}
		if kind += sc.name; len(orders[kind]) < samples && !slices.Contains(orders[kind], last.OrderID) {
			orders[kind], *list = append(orders[kind], last.OrderID), append(*list, sc)
		}
	}
	stranger, strangersCard := s.richestGiftCard()
	for id, o := range yamlfile.Sorted(s.Orders) {
		for _, name := range orderActions {
			plain := s.plainRequest(name, id)
			for _, a := range s.variations(plain, strangersCard) {
				consider(s, scenario{user: o.UserID, actions: []action{a}}, "")
			}
			if len(s.breaches(o.UserID, plain)) > 0 {
				continue
			}
			theirs := plain
			if theirs.MethodID != "" {
				theirs.MethodID = strangersCard
			}
			consider(s, scenario{user: stranger, actions: []action{theirs}}, "")
			changed := s.after(o.UserID, plain)
			for _, next := range orderActions {
				if requiredStatus[next] == o.Status {
					consider(changed, scenario{user: o.UserID, actions: []action{plain, changed.plainRequest(next, id)}}, " after "+name)
				}
			}
		}
	}
	return allowed, forbidden
}

// plainRequest returns an action that, where it can, breaks no rule but perhaps that of the order's status.
func (s store) plainRequest(name, orderID string) action {
	o := s.Orders[orderID]
	a := action{Name: name, arguments: arguments{OrderID: orderID}}
	switch first := o.Items[0].ID; name {
	case cancelOrder:
		a.Reason = "ordered by mistake"
	case modifyAddress:
		a.address = address{"12 Harbor Lane", "", "Portland", "ME", "04101", "USA"}
	case modifyPayment:
		a.MethodID = o.paidWith()
		for id := range yamlfile.Sorted(s.Users[o.UserID].Methods) {
			if id != o.paidWith() {
				a.MethodID = id
			}
		}
	case returnItems:
		a.MethodID, a.ItemIDs = o.paidWith(), []string{first}
	default:
		a.MethodID, a.ItemIDs, a.NewItemIDs = o.paidWith(), []string{first}, []string{first}
		for _, id := range s.siblings(first) {
			if id != first && s.variants[id].Available {
				a.NewItemIDs = []string{id}
			}
		}
	}
	return a
}

// variations returns the action, and copies of it that each differ in one way.
func (s store) variations(a action, strangersCard string) []action {
	all := []action{a}
	vary := func(change func(*action)) {
		b := a
		change(&b)
		all = append(all, b)
	}
	if a.Reason != "" {
		vary(func(b *action) { b.Reason = "found it cheaper" })
	}
	if a.MethodID != "" {
		for _, id := range append(slices.Sorted(maps.Keys(s.Users[s.Orders[a.OrderID].UserID].Methods)), strangersCard) {
			vary(func(b *action) { b.MethodID = id })
		}
	}
	if len(a.ItemIDs) > 0 {
		vary(func(b *action) { b.ItemIDs, b.NewItemIDs = slices.Repeat(a.ItemIDs, 2), slices.Repeat(a.NewItemIDs, 2) })
	}
	if len(a.NewItemIDs) > 0 {
		items := s.Orders[a.OrderID].Items
		last := items[len(items)-1].ID
		vary(func(b *action) { b.ItemIDs = []string{a.ItemIDs[0], last} })
		for _, id := range append(s.siblings(a.ItemIDs[0]), last) {
			vary(func(b *action) { b.NewItemIDs = []string{id} })
		}
	}
	return all
}

// siblings returns the variants of an item's product.
func (s store) siblings(itemID string) []string {
	return slices.Sorted(maps.Keys(s.Products[s.variants[itemID].product].Variants))
}

func (s store) richestGiftCard() (userID, methodID string) {
	var most cents
	for id, u := range yamlfile.Sorted(s.Users) {
		for cardID, m := range yamlfile.Sorted(u.Methods) {
			if m.Balance > most {
				userID, methodID, most = id, cardID, m.Balance
			}
		}
	}
	return userID, methodID
}
