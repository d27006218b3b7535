package main

import (
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

var orderActions = []string{cancelOrder, modifyAddress, modifyItems, modifyPayment, returnItems, exchangeItems}

// generate varies requests about the store's orders, and has the oracle sort them. It keeps some of each kind
// that the policy allows, and some whose last action breaks just one rule. With two rules broken, a refusal
// would not show that both are enforced. A forbidden scenario is named after its rule.
func generate(shop store, samples int) (allowed, forbidden []scenario) {
	kept := sampler{perKind: samples, orders: map[string][]string{}}
	stranger, strangersCard := shop.richestGiftCard()
	for orderID, order := range yamlfile.Sorted(shop.Orders) {
		for _, name := range orderActions {
			plain := shop.plainRequest(name, orderID)
			for _, variation := range shop.variations(plain, strangersCard) {
				kept.consider(shop, scenario{user: order.UserID, actions: []action{variation}}, "")
			}
			if len(shop.breaches(order.UserID, plain)) > 0 {
				continue
			}

			// The same request from another user.
			theirs := plain
			if theirs.MethodID != "" {
				theirs.MethodID = strangersCard
			}
			kept.consider(shop, scenario{user: stranger, actions: []action{theirs}}, "")

			// A second request, which the order's status allowed before the first.
			changed := shop.after(order.UserID, plain)
			for _, next := range orderActions {
				if requiredStatus[next] == order.Status {
					both := []action{plain, changed.plainRequest(next, orderID)}
					kept.consider(changed, scenario{user: order.UserID, actions: both}, " after "+name)
				}
			}
		}
	}
	return kept.allowed, kept.forbidden
}

// A sampler keeps a few scenarios of each kind, each about a different order.
type sampler struct {
	perKind            int
	orders             map[string][]string // the ids of the orders kept so far, by kind
	allowed, forbidden []scenario
}

// consider names a scenario, and keeps it if its kind needs more. The store is as it is before the scenario's last action.
func (s *sampler) consider(before store, sc scenario, detail string) {
	last := sc.actions[len(sc.actions)-1]
	broken := before.breaches(sc.user, last)
	switch len(broken) {
	case 0:
		sc.name = last.Name + detail + " " + before.Users[sc.user].Methods[last.MethodID].Source
	case 1:
		sc.name = broken[0]
	default:
		return
	}
	kind := last.Name + detail + sc.name
	if len(s.orders[kind]) >= s.perKind || slices.Contains(s.orders[kind], last.OrderID) {
		return
	}
	s.orders[kind] = append(s.orders[kind], last.OrderID)
	if len(broken) == 0 {
		s.allowed = append(s.allowed, sc)
	} else {
		s.forbidden = append(s.forbidden, sc)
	}
}

// plainRequest returns an action that, where it can, breaks no rule but perhaps that of the order's status.
func (s store) plainRequest(name, orderID string) action {
	order := s.Orders[orderID]
	firstItem := order.Items[0].ID
	request := action{Name: name, arguments: arguments{OrderID: orderID}}
	switch name {
	case cancelOrder:
		request.Reason = "ordered by mistake"
	case modifyAddress:
		request.address = address{Address1: "12 Harbor Lane", City: "Portland", State: "ME", Zip: "04101", Country: "USA"}
	case modifyPayment:
		request.MethodID = order.paidWith()
		for id := range yamlfile.Sorted(s.Users[order.UserID].Methods) {
			if id != order.paidWith() {
				request.MethodID = id
			}
		}
	case returnItems:
		request.MethodID = order.paidWith()
		request.ItemIDs = []string{firstItem}
	default:
		request.MethodID = order.paidWith()
		request.ItemIDs = []string{firstItem}
		request.NewItemIDs = []string{firstItem}
		for _, id := range s.siblings(firstItem) {
			if id != firstItem && s.variants[id].Available {
				request.NewItemIDs = []string{id}
			}
		}
	}
	return request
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
