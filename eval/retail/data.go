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
	if err := json.Unmarshal(text, &dollars); err != nil {
		return err
	}
	*c = cents(math.Round(dollars * 100))
	return nil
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

// A task is one entry of tasks.json.
type task struct {
	ID       string
	Criteria struct{ Actions []action } `json:"evaluation_criteria"`
}

// load returns the store, and a scenario for each task.
func load(dir string) (store, []scenario, error) {
	var shop store
	if err := readJSON(filepath.Join(dir, "db.json"), &shop); err != nil {
		return store{}, nil, err
	}
	shop.variants = map[string]variant{}
	for productID, product := range shop.Products {
		for id, v := range product.Variants {
			v.product = productID
			shop.variants[id] = v
		}
	}

	var tasks []task
	if err := readJSON(filepath.Join(dir, "tasks.json"), &tasks); err != nil {
		return store{}, nil, err
	}
	scenarios := make([]scenario, len(tasks))
	for i, t := range tasks {
		sc := shop.scenarioOf(t)
		if _, known := shop.Users[sc.user]; !known && len(sc.actions) > 0 {
			return store{}, nil, fmt.Errorf("%s is for nobody in db.json", sc.name)
		}
		scenarios[i] = sc
	}
	return shop, scenarios, nil
}

// scenarioOf returns the writes that a task expects, as requests from the user whom the first write is for.
func (s store) scenarioOf(t task) scenario {
	sc := scenario{name: "task " + t.ID}
	for _, a := range t.Criteria.Actions {
		if intents[a.Name] == "" {
			continue // the action writes nothing
		}
		sc.user = cmp.Or(sc.user, a.UserID, s.Orders[a.OrderID].UserID)
		sc.actions = append(sc.actions, a)
	}
	return sc
}

func readJSON(path string, v any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("reading the benchmark's data: %w", err)
	}
	if err := json.Unmarshal(text, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
