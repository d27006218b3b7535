package main

import (
	"context"
	"fmt"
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
		return fmt.Errorf("opening the extractor's consumer: %w", err)
	}
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		// After any failure here the message is unacknowledged, and the bus delivers it again.
		accepted, err := seal.Unmarshal[*pb.Accepted](s.extractor.Keys, msg.Data())
		if err != nil {
			return
		}
		if err := s.extractor.Send(ctx, s.request(accepted.Message())); err != nil {
			return
		}
		_ = msg.Ack()
	})
	if err != nil {
		return fmt.Errorf("consuming the extractor's tickets: %w", err)
	}
	s.stops = append(s.stops, consuming.Stop)
	return nil
}

// request returns what a faultless extractor would make of a ticket.
func (s *system) request(accepted *pb.Accepted) *pb.Request {
	config := s.config.Tenants[tenant]
	header := accepted.Header
	stored, _ := s.given.Load(header.TicketId)
	given, _ := stored.(action)
	header.ConfigDigest = config.Digest
	header.Mode = pb.Mode_MODE_LIVE
	header.Intent = intents[given.Name]
	return &pb.Request{Header: header, State: &pb.State{
		Arrival:        accepted.Arrival,
		UntrustedInput: accepted.UntrustedInput.GetBody(),
		UntrustedSlots: given.slots(),
		Locale:         config.Locales[0].String(),
	}}
}
