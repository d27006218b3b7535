package channel

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// outcomeToDeliver returns a copy of an item's outcome, without its reply if people have taken the conversation since
// the reply was written. withPeople says that the ticket system itself shows people as having it.
func (ep *endpoint) outcomeToDeliver(ctx context.Context, item *pb.Parcel, withPeople bool) (*pb.Outcome, error) {
	o := proto.CloneOf(item.Outcome)
	if o.Reply == "" {
		return o, nil
	}
	taken, err := ep.conversations.Taken(ctx, item.Tenant, item.ConversationId)
	if err != nil {
		return nil, err
	}
	if !taken && !withPeople {
		return o, nil
	}
	ep.conversations.WithholdReply(o)
	return o, ep.audit(ctx, item, event.ReplyWithheld, outcome.WithPerson)
}

// beginReply must precede each call that may reach a customer. It fails during a halt. A halt that comes later lists the
// call as in flight until done is called.
func (ep *endpoint) beginReply(item *pb.Parcel) (done func(), err error) {
	return ep.host.Halt.Enter(&tool.Call{Subject: tool.Subject{Tenant: item.Tenant, Ticket: item.TicketId}, Tool: tool.SendReply})
}
