package channel

import (
	"context"

	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// custody says whether people or the bot have a conversation, as the helpdesk sees it. It compares the positions of
// messages, since webhooks come in any order. Its methods do no I/O, and each is safe to repeat.
//
// A customer's message that the helpdesk gives to the bot doesn't by itself hand a conversation back: it may have been
// written just before a hand-over. It does only if it is later than a message written while people had the conversation.
type custody struct{ *pb.CustodyRecord }

func (c custody) withPeople() bool { return c.WithPeopleAt > 0 && c.WithPeopleAt >= c.HandedBackAt }

// observe applies an event, and reports whether that changed the record.
func (c custody) observe(e helpdesk.Event) bool {
	if e.Position <= c.WithPeopleAt {
		return false
	}
	switch {
	case e.WithPeople:
		c.WithPeopleAt = e.Position
	case e.Author == helpdesk.Customer && c.withPeople():
		c.HandedBackAt = e.Position
	default:
		return false
	}
	return true
}

// handsBack reports whether an event, which observe must have seen, returned the conversation to the bot.
func (c custody) handsBack(e helpdesk.Event) bool {
	return e.Position == c.HandedBackAt && !c.withPeople()
}

// custody returns a conversation's record. Unless change is nil, it may edit the record, which is stored if it returns true.
func (b *helpdeskBot) custody(ctx context.Context, conversationID string, change func(custody) bool) (custody, error) {
	c := custody{&pb.CustodyRecord{}}
	err := b.records.Update(ctx, b.tenant.Name, conversationID, c.CustodyRecord, func() (bool, error) {
		if err := records.CheckFormat(c.Format, format); err != nil {
			return false, err
		}
		if change == nil {
			return false, nil
		}
		c.Format = format
		return change(c), nil
	})
	return c, err
}
