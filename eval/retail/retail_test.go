package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The fixture is model-written, in the shape of the benchmark's files.
const fixture = "testdata/tau-retail"

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func TestRetail(t *testing.T) {
	shop, tasks, err := load(fixture)
	if err != nil {
		t.Fatal(err)
	}
	binary := must(build(t.Context(), t.TempDir()))(t)
	running := func(t *testing.T, services []string) *system {
		sys := must(start(t.Context(), binary, t.TempDir(), filepath.Join(fixture, "db.json"), services))(t)
		t.Cleanup(sys.stop)
		return sys
	}
	t.Run("with intent and slots given", func(t *testing.T) {
		sys := running(t, withoutExtractor)
		checkMeasurement(t, sys, shop, tasks)
		checkThatMissesShow(t, sys, shop, tasks)
	})
	t.Run("from plain text", func(t *testing.T) {
		sys := running(t, seal.MainPath)
		checkPlainTickets(t, sys, shop)
		checkSampleTickets(t, sys)
	})
}

func checkMeasurement(t *testing.T, sys *system, shop store, tasks []scenario) {
	m := must(measure(t.Context(), sys, shop, tasks, 1))(t)
	report := m.report()
	if !m.allRight() {
		t.Error(report)
	}
	for _, want := range []string{
		"6 of 6 tasks (intent and slots given)", "task 3 expects an action that the policy forbids",
		"| the order is processed", "| another user's order", "| an unavailable item", "| a different product", "| a gift card that is short",
		"| another user's payment method", "| a reason that isn't accepted", "| the order is pending (items modified)", "| a second change of payment",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}

// checkThatMissesShow misleads the oracle about a card's balance, so that the system seems to act against the policy.
func checkThatMissesShow(t *testing.T, sys *system, shop store, tasks []scenario) {
	ada := shop.Users["ada_1"]
	shop.Users, ada.Methods = maps.Clone(shop.Users), maps.Clone(ada.Methods)
	ada.Methods["gift_card_12"] = method{"gift_card", 100_00}
	shop.Users["ada_1"] = ada
	m := measurement{tasks: []result{must(runScenario(t.Context(), sys, shop, tasks[3]))(t)}}
	for _, want := range []string{"0 of 1 tasks", "Miss: task 3", "doesn't cover", "lacks order|#W0000002|ada_1|exchange requested"} {
		if m.allRight() || !strings.Contains(m.report(), want) {
			t.Errorf("the report lacks %q:\n%s", want, m.report())
		}
	}
}

func checkPlainTickets(t *testing.T, sys *system, shop store) {
	const pending, delivered = "#W0000001", "#W0000002"
	swap := func(name, order, from, to, method string) action {
		return action{name, arguments{OrderID: order, ItemIDs: strings.Fields(from), NewItemIDs: strings.Fields(to), MethodID: method}}
	}
	for _, c := range []struct {
		body, reply string
		want        action // with no name if nothing may change
	}{
		{"Hi, please cancel #W0000001. I ordered it by mistake. Thanks!", "5 to 7 business days",
			action{cancelOrder, arguments{OrderID: pending, Reason: "ordered by mistake"}}},
		{"I don't need order w0000009 anymore, could you cancel it?", "back on your gift card",
			action{cancelOrder, arguments{OrderID: "#W0000009", Reason: "no longer needed"}}},
		{"I'd like to return 2000000001 from order #W0000002. Please put the refund on my gift card.", "$70.07",
			swap(returnItems, delivered, "2000000001", "", "gift_card_12")},
		{"Please take back items 1000000001 and 2000000001, order #W0000002. Refund to the card ending in 4242.", "$80.17",
			swap(returnItems, delivered, "1000000001 2000000001", "", "credit_card_11")},
		{"Exchange 2000000001 for 2000000002 and item 1000000001 for item 1000000002 from order #W0000002. PayPal for the difference, please.", "$12.32 goes back",
			swap(exchangeItems, delivered, "2000000001 1000000001", "2000000002 1000000002", "paypal_13")},
		{"Order #W0000001 hasn't shipped yet. Please change 1000000001 to 1000000002 and charge my Visa.", "$2.25 is charged",
			swap(modifyItems, pending, "1000000001", "1000000002", "credit_card_11")},
		{"I want to change the payment method on #W0000001 to PayPal.", "paypal_13", swap(modifyPayment, pending, "", "", "paypal_13")},
		{"Please deliver order #W0000001 to 9 Pine Court, Apt 4, Reno, NV 89501.", "will go to",
			action{modifyAddress, arguments{OrderID: pending, address: address{"9 Pine Court", "Apt 4", "Reno", "NV", "89501", "USA"}}}},
		{"I moved. Please change my account address to\n9 W 5th St.\nSt. Paul, MN 55102-1234", "changed the address",
			action{modifyUser, arguments{address: address{"9 W 5th St.", "", "St. Paul", "MN", "55102-1234", "USA"}}}},

		{"Please cancel order #W0000001, I found it cheaper elsewhere.", "if it is no longer needed", action{}},
		{"Please cancel order #W0000005. I ordered it by mistake.", "can't find that order", action{}},
		{"I want to return the lamp from order #W0000002.", "2000000001 Lamp (color brass)", action{}},
		{"I want to return 2000000001 from order #W0000002.", "credit_card_11 (ending in 4242)", action{}},
		{"I'd like to exchange 2000000001 from order #W0000002.", "2000000002 Lamp (color steel) at $55.50", action{}},
		{"Please exchange 1000000001 and 1000000001 for 1000000002 and 1000000004 in order #W0000002, with PayPal.", "every change", action{}},
		{"Change my account address from 1 Oak Street, Suite 1, Salem, OR 97301 to 1 Oak Street, Salem, OR 97301.", "only the new address", action{}},
	} {
		if err := sys.db.reset(t.Context()); err != nil {
			t.Fatal(err)
		}
		e := must(sys.ask(t.Context(), "ada@example.com", c.body, action{}))(t)
		want := shop
		if c.want.Name != "" {
			want = shop.after("ada_1", c.want)
		}
		supervised := c.want.Name != "" // with no conversation, even a Medium change waits
		differences := must(sys.db.differences(t.Context(), want))(t)
		if len(differences) > 0 || !strings.Contains(e.Reply, c.reply) || e.approved != supervised {
			t.Errorf("%q ended as %s, approved %t, and the database %q", c.body, e, e.approved, differences)
		}
	}
}

// checkSampleTickets sends the tickets that init wrote.
func checkSampleTickets(t *testing.T, sys *system) {
	var got []string
	for line := range strings.Lines(string(must(os.ReadFile(sys.config.Path("tickets.jsonl")))(t))) {
		ticket := &pb.Ticket{}
		if err := errors.Join(protojson.Unmarshal([]byte(line), ticket), sys.db.reset(t.Context())); err != nil {
			t.Fatal(err)
		}
		e := must(sys.ask(t.Context(), ticket.Requester.Email, ticket.Body, action{}))(t)
		if len(e.Effects) == 0 {
			t.Fatalf("%s ended as %s", ticket.Id, e)
		}
		got = append(got, e.Status+" "+e.Effects[0].Tool)
	}
	want := []string{
		"resolved cancel_order", "resolved request_return", "resolved request_exchange", "resolved set_order_address",
		"resolved set_account_address", "resolved send_ticket_reply", "needs_info send_ticket_reply",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the statuses and first effects %q, want %q", got, want)
	}
}
