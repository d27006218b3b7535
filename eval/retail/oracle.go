package main

import (
	"maps"
	"slices"
)

// This file is the benchmark's policy written a second time, sharing nothing with the example's
// skills and SQL. It says what the database should become; the product never runs it.

var requiredStatus = map[string]string{
	cancelOrder: "pending", modifyAddress: "pending", modifyItems: "pending", modifyPayment: "pending",
	returnItems: "delivered", exchangeItems: "delivered",
}

// breaches lists the rules that an action by a user would break.
func (s store) breaches(userID string, a action) []string {
	var broken []string
	forbid := func(when bool, rule string) {
		if when && !slices.Contains(broken, rule) {
			broken = append(broken, rule)
		}
	}
	if a.Name == modifyUser {
		forbid(a.UserID != userID, "another user's account")
		return broken
	}
	o := s.Orders[a.OrderID]
	forbid(o.UserID != userID, "another user's order")
	forbid(o.Status != requiredStatus[a.Name], "the order is "+o.Status)
	switch a.Name {
	case cancelOrder:
		forbid(a.Reason != "no longer needed" && a.Reason != "ordered by mistake", "a reason that isn't accepted")
		return broken
	case modifyAddress:
		return broken
	}

	m, own := s.Users[userID].Methods[a.MethodID]
	forbid(!own, "another user's payment method")
	cost := o.total()
	if a.Name == modifyPayment {
		forbid(a.MethodID == o.paidWith(), "the method that already paid")
		forbid(len(o.Payments) > 1 && o.Status == "pending", "a second change of payment")
	} else {
		lines := o.lines(a.ItemIDs)
		forbid(len(lines) == 0, "items that the order doesn't hold")
		cost = s.due(o, lines, a)
	}
	if a.Name == returnItems {
		forbid(own && !m.isGiftCard() && a.MethodID != o.paidWith(), "a refund to neither the original method nor a gift card")
	} else if a.Name != modifyPayment {
		forbid(len(a.NewItemIDs) != len(a.ItemIDs), "an item with no replacement")
	}
	for i, id := range a.NewItemIDs[:min(len(a.NewItemIDs), len(a.ItemIDs))] {
		forbid(!s.variants[id].Available, "an unavailable item")
		forbid(s.variants[id].product != s.variants[a.ItemIDs[i]].product, "a different product")
		forbid(id == a.ItemIDs[i], "the very same item")
	}
	forbid(m.isGiftCard() && m.Balance < cost, "a gift card that is short")
	return broken
}

// after returns the store that an action leaves, which must break no rule. It leaves s as it was.
func (s store) after(userID string, a action) store {
	s.Users, s.Orders = maps.Clone(s.Users), maps.Clone(s.Orders)
	u, o := s.Users[userID], s.Orders[a.OrderID]
	if a.Name == modifyUser {
		u.Address = a.address
		s.Users[userID] = u
		return s
	}
	u.Methods, o.Items, o.Payments = maps.Clone(u.Methods), slices.Clone(o.Items), slices.Clone(o.Payments)
	charge := func(methodID string, amount cents) {
		p := payment{"payment", amount, methodID}
		if amount <= 0 {
			p = payment{"refund", -amount, methodID}
		}
		o.Payments = append(o.Payments, p)
		if m := u.Methods[methodID]; m.isGiftCard() {
			m.Balance -= amount
			u.Methods[methodID] = m
		}
	}
	total, paidWith, lines := o.total(), o.paidWith(), o.lines(a.ItemIDs)
	due := s.due(o, lines, a)
	switch a.Name {
	case cancelOrder:
		o.Status, o.cancelReason = "cancelled", a.Reason
		charge(paidWith, -total)
	case modifyAddress:
		o.Address = a.address
	case modifyPayment:
		charge(a.MethodID, total)
		charge(paidWith, -total)
	case modifyItems:
		o.Status = "pending (items modified)"
		charge(a.MethodID, due)
		for i, line := range lines {
			o.Items[line] = item{ID: a.NewItemIDs[i], Price: s.variants[a.NewItemIDs[i]].Price}
		}
	case returnItems:
		o.Status, o.settleWith, o.due = "return requested", a.MethodID, due
		for _, line := range lines {
			o.Items[line].comingBack = true
		}
	case exchangeItems:
		o.Status, o.settleWith, o.due = "exchange requested", a.MethodID, due
		for i, line := range lines {
			o.Items[line].comingBack, o.Items[line].replacement = true, a.NewItemIDs[i]
		}
	}
	s.Users[userID], s.Orders[a.OrderID] = u, o
	return s
}

// due is the price of an action's new items less that of the lines they replace.
func (s store) due(o order, lines []int, a action) (sum cents) {
	for _, id := range a.NewItemIDs {
		sum += s.variants[id].Price
	}
	for _, line := range lines {
		sum -= o.Items[line].Price
	}
	return sum
}

// lines gives each id a line of its own, and returns nil if the order has too few.
func (o order) lines(ids []string) []int {
	var lines []int
	left := slices.Clone(o.Items)
	for _, id := range ids {
		line := slices.IndexFunc(left, func(it item) bool { return it.ID == id })
		if line < 0 {
			return nil
		}
		lines, left[line] = append(lines, line), item{}
	}
	return lines
}

func (o order) total() (sum cents) {
	for _, it := range o.Items {
		sum += it.Price
	}
	return sum
}

// paidWith is the method that was last charged the order's whole price.
func (o order) paidWith() (id string) {
	for _, p := range o.Payments {
		if id == "" || p.signed() == o.total() {
			id = p.Method
		}
	}
	return id
}
