package channel

import (
	"context"

	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// custody is who has a conversation, as the helpdesk sees it. Its methods do no I/O, and each is safe to repeat.
//
// A message in the bot's care doesn't by itself hand a conversation back: it may have crossed our hand-off.
// It does only if it is later than one that was written while people had the conversation.
type custody struct{ *pb.CustodyRecord }

func (c custody) withPeople() bool { return c.WithPeopleAt > 0 && c.WithPeopleAt >= c.HandedBackAt }

// observe takes in an event, and reports whether that changed anything.
func (c custody) observe(e helpdesk.Event) bool {
	switch later := e.Position > c.WithPeopleAt; {
	case later && e.WithPeople:
		c.WithPeopleAt = e.Position
	case later && e.Author == helpdesk.Customer && c.withPeople():
		c.HandedBackAt = e.Position
	default:
		return false
	}
	return true
}

// handsBack is asked after observe.
func (c custody) handsBack(e helpdesk.Event) bool {
	return e.Position == c.HandedBackAt && !c.withPeople()
}

// custody lets change edit a conversation's record, and stores it if change returns true.
func (b *bot) custody(ctx context.Context, conversation string, change func(custody) bool) (custody, error) {
	c := custody{&pb.CustodyRecord{}}
	return c, b.records.Update(ctx, b.tenant.Name, conversation, c.CustodyRecord, func() (bool, error) {
		if err := records.CheckFormat(c.Format, format); err != nil || change == nil {
			return false, err
		}
		c.Format = format
		return change(c), nil
	})
}
