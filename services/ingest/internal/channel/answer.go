package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/notice"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// forPeople lists the statuses after which a person must see the conversation.
var forPeople = []string{outcome.Escalated, outcome.Quarantined, outcome.Rejected, outcome.Simulated}

// An answer is one try at one parcel: the reply, then the hand-off, then the note.
// Only the reply must not be repeated, so only that is claimed.
type answer struct {
	*bot
	parcel *pb.Parcel
	// conversation is the helpdesk's own id.
	conversation string
}

func (b *bot) deliver(ctx context.Context, p *pb.Parcel) error {
	conversation, ours := strings.CutPrefix(p.ConversationId, b.prefix)
	if !ours {
		return fmt.Errorf("%w: it is for another account", errForeign)
	}
	a := answer{b, p, conversation}
	r, err := a.progress(ctx, nil)
	if err != nil || r.Done {
		return err
	}
	c, err := b.custody(ctx, p.ConversationId, nil)
	if err != nil {
		return err
	}
	o, err := a.speak(ctx, r.Reply, c)
	if err != nil {
		return err
	}
	if slices.Contains(forPeople, o.Status) && !c.withPeople() {
		err = a.handOff(ctx, o)
	} else if o.Note != "" {
		_, err = b.desk.Note(ctx, conversation, o.Note)
	}
	if err == nil {
		_, err = a.progress(ctx, func(r *pb.DeliveryRecord) bool { r.Done = true; return true })
	}
	return err
}

// speak tells the customer what they are to be told, and returns the outcome that staff are to act on.
func (a answer) speak(ctx context.Context, state pb.ReplyState, c custody) (o *pb.Outcome, err error) {
	p := a.parcel
	if p.Outcome == nil {
		o = outcome.New(outcome.Escalated, outcome.Reason(p.Reason))
		if p.Reason == string(outcome.SenderChanged) { // staff must be told, even if they have the conversation already
			o.Note = handedOver + o.Detail
		}
		return o, nil
	}
	if o = p.Outcome; o.Status == outcome.Rejected && a.tenant.Live { // such as a picture without words
		o.Reply, o.Note = a.tenant.Notice(notice.HandedOver, ""), handedOver+o.Detail
	}
	if state == pb.ReplyState_REPLY_STATE_UNSPECIFIED {
		if o, err = a.mannered(ctx, p, c.withPeople()); err != nil || o.Reply == "" {
			return o, err
		}
		if state, err = a.replyOnce(ctx, o.Reply); err != nil {
			return nil, err
		}
	}
	if state == pb.ReplyState_REPLY_STATE_SENT {
		return o, nil
	}
	doubt, why := "This reply may not have reached the customer, and was not sent again: ", outcome.UnknownResult
	if state == pb.ReplyState_REPLY_STATE_REFUSED {
		doubt, why = "The helpdesk refused this reply: ", outcome.StepFailed
	}
	o.Status, o.Note = outcome.Escalated, strings.TrimSpace(o.Note+"\n\n"+doubt+o.Reply)
	return o, a.record(ctx, p, event.ReplyInDoubt, why)
}

// replyOnce stores that the reply is begun before it is sent, and takes that back only if it surely didn't arrive.
func (a answer) replyOnce(ctx context.Context, text string) (pb.ReplyState, error) {
	var claimed bool
	r, err := a.progress(ctx, func(r *pb.DeliveryRecord) bool {
		if claimed = r.Reply == pb.ReplyState_REPLY_STATE_UNSPECIFIED; claimed {
			r.Reply = pb.ReplyState_REPLY_STATE_BEGUN
		}
		return claimed
	})
	if err != nil || !claimed {
		return r.Reply, err
	}
	state, again := a.reply(ctx, text)
	_, err = a.progress(ctx, func(r *pb.DeliveryRecord) bool { r.Reply = state; return true })
	return state, cmp.Or(err, again)
}

// reply returns an error only if it is to be tried again.
func (a answer) reply(ctx context.Context, text string) (pb.ReplyState, error) {
	leave, err := a.enter(a.parcel)
	if err != nil {
		return pb.ReplyState_REPLY_STATE_UNSPECIFIED, err
	}
	defer leave()
	err = a.desk.Reply(ctx, a.conversation, text)
	switch failure, known := errors.AsType[*helpdesk.Failure](err); {
	case err == nil:
		return pb.ReplyState_REPLY_STATE_SENT, nil
	case known && failure.Refused():
		return pb.ReplyState_REPLY_STATE_REFUSED, nil
	case known && failure.NotApplied():
		return pb.ReplyState_REPLY_STATE_UNSPECIFIED, err
	default:
		slog.Warn("a reply may not have arrived", "tenant", a.tenant.Name, "parcel", a.parcel.Id, "error", err)
		return pb.ReplyState_REPLY_STATE_BEGUN, nil
	}
}

const handedOver = "Handed over by Interlock. "

// handOff always ends with a note, whose position marks the messages that may hand the conversation back.
func (a answer) handOff(ctx context.Context, o *pb.Outcome) error {
	if err := a.desk.HandOff(ctx, a.conversation); err != nil {
		return err
	}
	note := cmp.Or(o.Note, handedOver+o.Detail)
	if o.Team != "" {
		note += "\nTeam: " + o.Team
	}
	if o.Priority != "" {
		note += "\nPriority: " + o.Priority
	}
	if team := a.teams[o.Team]; team != 0 {
		if err := a.desk.Assign(ctx, a.conversation, team); err != nil { // people have it all the same, and the note names the team
			slog.Warn("assigning a conversation", "tenant", a.tenant.Name, "team", o.Team, "error", err)
		}
	}
	position, err := a.desk.Note(ctx, a.conversation, note)
	if err == nil {
		_, err = a.custody(ctx, a.parcel.ConversationId, func(c custody) bool {
			return c.observe(helpdesk.Event{Position: position, WithPeople: true})
		})
	}
	return err
}

// progress lets change edit the parcel's record, and stores it if change returns true.
func (a answer) progress(ctx context.Context, change func(*pb.DeliveryRecord) bool) (*pb.DeliveryRecord, error) {
	r := &pb.DeliveryRecord{}
	return r, a.records.Update(ctx, a.tenant.Name, a.parcel.Id, r, func() (bool, error) {
		if err := records.CheckFormat(r.Format, format); err != nil || change == nil {
			return false, err
		}
		r.Format = format
		return change(r), nil
	})
}
