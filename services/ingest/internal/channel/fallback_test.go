package channel

import (
	"context"
	"testing"

	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type takenConversations struct {
	Conversations
	ids []string
}

func (c *takenConversations) Take(_ context.Context, _, id string) error {
	c.ids = append(c.ids, id)
	return nil
}

func TestARecordThatFailsItsCheckLeavesTheRestToPeople(t *testing.T) {
	taken := &takenConversations{}
	ep := &endpoint{conversations: taken}
	name := records.Name{Tenant: "acme", Key: "C-1"}
	delivery, custody := &pb.DeliveryRecord{Done: true}, &pb.CustodyRecord{HandedBackAt: 7}
	store, err := ep.fallback(t.Context(), name, delivery)
	if !store || err != nil || delivery.Done || delivery.Reply != pb.ReplyState_REPLY_STATE_BEGUN {
		t.Errorf("got %v and the error %v, want a reply in doubt", delivery, err)
	}
	store, err = ep.fallback(t.Context(), name, custody)
	if !store || err != nil || custody.HandedBackAt != 0 || len(taken.ids) != 1 || taken.ids[0] != "C-1" {
		t.Errorf("got %v and the error %v; people have %v, want C-1", custody, err, taken.ids)
	}
}

func TestAfterARefusedSenderRecordAnySenderIsAChange(t *testing.T) {
	for _, who := range []string{"ana", ""} {
		taken := &takenConversations{}
		s := sender{&pb.SenderRecord{Digest: who, Since: 99}}
		store, err := (&endpoint{conversations: taken}).fallback(t.Context(), records.Name{Tenant: "acme", Key: "session-1"}, s.SenderRecord)
		s.observe(5, who)
		if !store || err != nil || s.ChangedAt != 5 || s.hasOnlyBeen(who) || len(taken.ids) > 0 {
			t.Errorf("%q: got %v and the error %v; people have %v, want a change and no conversation", who, s, err, taken.ids)
		}
	}
}
