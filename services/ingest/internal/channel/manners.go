package channel

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// mannered returns a parcel's outcome, without its reply if people have got the conversation since that was written.
func (l *link) mannered(ctx context.Context, p *pb.Parcel, withPeople bool) (*pb.Outcome, error) {
	o := proto.CloneOf(p.Outcome)
	if o.Reply == "" {
		return o, nil
	}
	if taken, err := l.conversations.Taken(ctx, p.Tenant, p.ConversationId); err != nil || !taken && !withPeople {
		return o, err
	}
	l.conversations.Silence(o)
	return o, l.record(ctx, p, event.ReplyWithheld, outcome.WithPerson)
}

// enter lets a call that may reach a customer start, unless there is a halt. A halt that comes later lists it as in flight.
func (l *link) enter(p *pb.Parcel) (leave func(), err error) {
	return l.host.Halt.Enter(&tool.Call{Subject: tool.Subject{Tenant: p.Tenant, Ticket: p.TicketId}, Tool: tool.SendReply})
}
