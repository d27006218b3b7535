package main

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// intents names the example's intent for each action that writes.
var intents = map[string]string{
	cancelOrder:   "cancel_order",
	modifyAddress: "change_order_address",
	modifyItems:   "change_order_items",
	modifyPayment: "change_order_payment",
	returnItems:   "return_items",
	exchangeItems: "exchange_items",
	modifyUser:    "change_account_address",
}

// slots returns what a faultless extractor would find in a ticket that asks for the action.
func (a action) slots() map[string]*pb.SlotValues {
	found := map[string][]string{"item_ids": slices.Concat(a.ItemIDs, a.NewItemIDs)}
	for name, v := range map[string]string{"order_id": a.OrderID, "cancel_reason": a.Reason, "payment_id": a.MethodID} {
		if v != "" {
			found[name] = []string{v}
		}
	}
	if len(a.NewItemIDs) > 0 {
		found["old_item_ids"], found["new_item_ids"] = a.ItemIDs, a.NewItemIDs
	}
	if a.address != (address{}) {
		for name, v := range map[string]string{"street": a.Address1, "unit": a.Address2, "city": a.City, "state": a.State, "zip": a.Zip} {
			found[name] = []string{v}
		}
	}
	slots := map[string]*pb.SlotValues{}
	for name, values := range found {
		slots[name] = &pb.SlotValues{Values: values}
	}
	return slots
}

// standInForExtractor takes what ingest has accepted, and passes each ticket on with its action's intent and slots.
func (s *system) standInForExtractor(ctx context.Context) error {
	consumer, err := s.extractor.Consumer(ctx, bus.Extract.Stream(), tenant)
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		accepted, err := seal.Unmarshal[*pb.Accepted](s.extractor.Keys, msg.Data())
		if err == nil && s.extractor.Send(ctx, s.request(accepted.Message())) == nil {
			_ = msg.Ack() // otherwise it comes again
		}
	})
	if err == nil {
		s.stops = append(s.stops, consuming.Stop)
	}
	return err
}

func (s *system) request(accepted *pb.Accepted) *pb.Request {
	t, h := s.config.Tenants[tenant], accepted.Header
	given, _ := s.given.Load(h.TicketId)
	a, _ := given.(action)
	h.ConfigDigest, h.Mode, h.Intent = t.Digest, pb.Mode_MODE_LIVE, intents[a.Name]
	return &pb.Request{Header: h, State: &pb.State{
		Arrival: accepted.Arrival, UntrustedInput: accepted.UntrustedInput.GetBody(), UntrustedSlots: a.slots(), Locale: t.Locales[0].String(),
	}}
}
