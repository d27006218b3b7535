package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
)

// A store is db.json, with the fields that actions add to an order.
type store struct {
	Users    map[string]user
	Orders   map[string]order
	Products map[string]struct{ Variants map[string]variant }

	variants map[string]variant
}

type user struct {
	Email   string
	Address address
	Methods map[string]method `json:"payment_methods"`
}

type address struct{ Address1, Address2, City, State, Zip, Country string }

type method struct {
	Source  string
	Balance cents
}

func (m method) isGiftCard() bool { return m.Source == "gift_card" }

type variant struct {
	Available bool
	Price     cents

	product string
}

type order struct {
	UserID   string `json:"user_id"`
	Status   string
	Address  address
	Items    []item
	Payments []payment `json:"payment_history"`

	cancelReason, settleWith string
	due                      cents
}

type item struct {
	ID    string `json:"item_id"`
	Price cents

	comingBack  bool
	replacement string
}

type payment struct {
	Type   string `json:"transaction_type"`
	Amount cents
	Method string `json:"payment_method_id"`
}

func (p payment) signed() cents {
	if p.Type == "refund" {
		return -p.Amount
	}
	return p.Amount
}

type cents int64

func (c *cents) UnmarshalJSON(text []byte) error {
	var dollars float64
	err := json.Unmarshal(text, &dollars)
	*c = cents(math.Round(dollars * 100))
	return err
}

// The benchmark's names for the actions that write.
const (
	cancelOrder   = "cancel_pending_order"
	modifyAddress = "modify_pending_order_address"
	modifyItems   = "modify_pending_order_items"
	modifyPayment = "modify_pending_order_payment"
	returnItems   = "return_delivered_order_items"
	exchangeItems = "exchange_delivered_order_items"
	modifyUser    = "modify_user_address"
)

type action struct {
	Name      string
	arguments `json:"arguments"`
}

type arguments struct {
	OrderID    string   `json:"order_id"`
	UserID     string   `json:"user_id"`
	ItemIDs    []string `json:"item_ids"`
	NewItemIDs []string `json:"new_item_ids"`
	MethodID   string   `json:"payment_method_id"`
	Reason     string
	address
}

// A scenario is what one verified user asks for, a ticket for each action, starting from db.json.
type scenario struct {
	name    string
	user    string
	actions []action
}

// load returns the store, and each task's expected writes as a scenario of the user whom the first is for.
func load(dir string) (store, []scenario, error) {
	var s store
	var tasks []struct {
		ID       string
		Criteria struct{ Actions []action } `json:"evaluation_criteria"`
	}
	if err := cmp.Or(readJSON(filepath.Join(dir, "db.json"), &s), readJSON(filepath.Join(dir, "tasks.json"), &tasks)); err != nil {
		return s, nil, err
	}
	s.variants = map[string]variant{}
	for productID, product := range s.Products {
		for id, v := range product.Variants {
			v.product = productID
			s.variants[id] = v
		}
	}
	scenarios := make([]scenario, len(tasks))
	for i, task := range tasks {
		sc := scenario{name: "task " + task.ID}
		for _, a := range task.Criteria.Actions {
			if intents[a.Name] != "" {
				sc.user, sc.actions = cmp.Or(sc.user, a.UserID, s.Orders[a.OrderID].UserID), append(sc.actions, a)
			}
		}
		if _, known := s.Users[sc.user]; !known && len(sc.actions) > 0 {
			return s, nil, fmt.Errorf("%s is for nobody in db.json", sc.name)
		}
		scenarios[i] = sc
	}
	return s, scenarios, nil
}

func readJSON(path string, v any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
