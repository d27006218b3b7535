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
func (s store) breaches(userID string, request action) []string {
	var broken []string
	forbid := func(when bool, rule string) {
		if when && !slices.Contains(broken, rule) {
			broken = append(broken, rule)
		}
	}
	if request.Name == modifyUser {
		forbid(request.UserID != userID, "another user's account")
		return broken
	}
	order := s.Orders[request.OrderID]
	forbid(order.UserID != userID, "another user's order")
	forbid(order.Status != requiredStatus[request.Name], "the order is "+order.Status)
	switch request.Name {
	case cancelOrder:
		forbid(request.Reason != "no longer needed" && request.Reason != "ordered by mistake", "a reason that isn't accepted")
		return broken
	case modifyAddress:
		return broken
	}

	method, own := s.Users[userID].Methods[request.MethodID]
	forbid(!own, "another user's payment method")
	cost := order.total()
	if request.Name == modifyPayment {
		forbid(request.MethodID == order.paidWith(), "the method that already paid")
		forbid(len(order.Payments) > 1 && order.Status == "pending", "a second change of payment")
	} else {
		lines := order.lines(request.ItemIDs)
		forbid(len(lines) == 0, "items that the order doesn't hold")
		cost = s.due(order, lines, request)
	}
	if request.Name == returnItems {
		mayTakeRefund := method.isGiftCard() || request.MethodID == order.paidWith()
		forbid(own && !mayTakeRefund, "a refund to neither the original method nor a gift card")
	} else if request.Name != modifyPayment {
		forbid(len(request.NewItemIDs) != len(request.ItemIDs), "an item with no replacement")
	}
	for i, id := range request.NewItemIDs[:min(len(request.NewItemIDs), len(request.ItemIDs))] {
		forbid(!s.variants[id].Available, "an unavailable item")
		forbid(s.variants[id].product != s.variants[request.ItemIDs[i]].product, "a different product")
		forbid(id == request.ItemIDs[i], "the very same item")
	}
	forbid(method.isGiftCard() && method.Balance < cost, "a gift card that is short")
	return broken
}

// after returns the store that an action leaves, which must break no rule. It leaves s as it was.
func (s store) after(userID string, request action) store {
	s.Users = maps.Clone(s.Users)
	s.Orders = maps.Clone(s.Orders)
	account := s.Users[userID]
	order := s.Orders[request.OrderID]
	if request.Name == modifyUser {
		account.Address = request.address
		s.Users[userID] = account
		return s
	}
	account.Methods = maps.Clone(account.Methods)
	order.Items = slices.Clone(order.Items)
	order.Payments = slices.Clone(order.Payments)
	charge := func(methodID string, amount cents) {
		p := payment{"payment", amount, methodID}
		if amount <= 0 {
			p = payment{"refund", -amount, methodID}
		}
		order.Payments = append(order.Payments, p)
		if method := account.Methods[methodID]; method.isGiftCard() {
			method.Balance -= amount
			account.Methods[methodID] = method
		}
	}
	total := order.total()
	paidWith := order.paidWith()
	lines := order.lines(request.ItemIDs)
	due := s.due(order, lines, request)
	switch request.Name {
	case cancelOrder:
		order.Status = "cancelled"
		order.cancelReason = request.Reason
		charge(paidWith, -total)
	case modifyAddress:
		order.Address = request.address
	case modifyPayment:
		charge(request.MethodID, total)
		charge(paidWith, -total)
	case modifyItems:
		order.Status = "pending (items modified)"
		charge(request.MethodID, due)
		for i, line := range lines {
			order.Items[line] = item{ID: request.NewItemIDs[i], Price: s.variants[request.NewItemIDs[i]].Price}
		}
	case returnItems:
		order.Status = "return requested"
		order.settleWith = request.MethodID
		order.due = due
		for _, line := range lines {
			order.Items[line].comingBack = true
		}
	case exchangeItems:
		order.Status = "exchange requested"
		order.settleWith = request.MethodID
		order.due = due
		for i, line := range lines {
			order.Items[line].comingBack = true
			order.Items[line].replacement = request.NewItemIDs[i]
		}
	}
	s.Users[userID] = account
	s.Orders[request.OrderID] = order
	return s
}

// due is the price of an action's new items less that of the lines they replace.
func (s store) due(o order, lines []int, request action) (sum cents) {
	for _, id := range request.NewItemIDs {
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
		lines = append(lines, line)
		left[line] = item{}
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
