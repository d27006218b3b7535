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

// handedOver starts the note on a conversation that goes to people.
const handedOver = "Handed over by Interlock. "

// statusesForPeople lists the statuses after which a person must see the conversation.
var statusesForPeople = []string{outcome.Escalated, outcome.Quarantined, outcome.Rejected, outcome.Simulated}

// A delivery is one try at delivering one item to a helpdesk: the reply, then the hand-over, then the note.
// A helpdesk can't tell a repeat. Only a repeated reply would reach the customer, so only the reply is recorded before it is sent.
type delivery struct {
	*helpdeskBot
	item *pb.Parcel
	// deskConversation is the helpdesk's own id for the conversation.
	deskConversation string
}

func (b *helpdeskBot) deliver(ctx context.Context, item *pb.Parcel) error {
	deskConversation, ours := strings.CutPrefix(item.ConversationId, b.idPrefix)
	if !ours {
		return fmt.Errorf("%w: it is for another account", errForeign)
	}
	return delivery{helpdeskBot: b, item: item, deskConversation: deskConversation}.run(ctx)
}

func (d delivery) run(ctx context.Context) error {
	progress, err := d.progress(ctx, nil)
	if err != nil || progress.Done {
		return err
	}
	c, err := d.custody(ctx, d.item.ConversationId, nil)
	if err != nil {
		return err
	}
	var o *pb.Outcome
	if d.item.Outcome == nil {
		o = outcomeOfReturn(d.item)
	} else {
		o, err = d.tellCustomer(ctx, progress.Reply, c)
		if err != nil {
			return err
		}
	}
	if err := d.tellStaff(ctx, o, c); err != nil {
		return err
	}
	_, err = d.progress(ctx, func(r *pb.DeliveryRecord) bool {
		r.Done = true
		return true
	})
	return err
}

// outcomeOfReturn describes for staff an item that only returns its conversation to people.
func outcomeOfReturn(item *pb.Parcel) *pb.Outcome {
	o := outcome.New(outcome.Escalated, outcome.Reason(item.Reason))
	if item.Reason == string(outcome.SenderChanged) { // staff must be told, even if they have the conversation already
		o.Note = handedOver + o.Detail
	}
	return o
}

// tellCustomer sends the item's reply, unless an earlier try may have sent it. It returns the outcome that staff are to act on.
func (d delivery) tellCustomer(ctx context.Context, state pb.ReplyState, c custody) (o *pb.Outcome, err error) {
	o = d.item.Outcome
	if o.Status == outcome.Rejected && d.tenant.Live { // such as a picture without words
		o.Reply = d.tenant.Notice(notice.HandedOver, "")
		o.Note = handedOver + o.Detail
	}
	if state == pb.ReplyState_REPLY_STATE_UNSPECIFIED {
		o, err = d.outcomeToDeliver(ctx, d.item, c.withPeople())
		if err != nil || o.Reply == "" {
			return o, err
		}
		state, err = d.replyOnce(ctx, o.Reply)
		if err != nil {
			return nil, err
		}
	}
	if state == pb.ReplyState_REPLY_STATE_SENT {
		return o, nil
	}
	problem, why := "This reply may not have reached the customer, and was not sent again: ", outcome.UnknownResult
	if state == pb.ReplyState_REPLY_STATE_REFUSED {
		problem, why = "The helpdesk refused this reply: ", outcome.StepFailed
	}
	o.Status = outcome.Escalated
	o.Note = strings.TrimSpace(o.Note + "\n\n" + problem + o.Reply)
	return o, d.audit(ctx, d.item, event.ReplyInDoubt, why)
}

// replyOnce records that the reply is begun before it sends it, and undoes that only if the reply surely didn't arrive.
func (d delivery) replyOnce(ctx context.Context, text string) (pb.ReplyState, error) {
	var begunHere bool
	record, err := d.progress(ctx, func(r *pb.DeliveryRecord) bool {
		begunHere = r.Reply == pb.ReplyState_REPLY_STATE_UNSPECIFIED
		if begunHere {
			r.Reply = pb.ReplyState_REPLY_STATE_BEGUN
		}
		return begunHere
	})
	if err != nil || !begunHere {
		return record.Reply, err
	}
	state, sendErr := d.sendReply(ctx, text)
	_, err = d.progress(ctx, func(r *pb.DeliveryRecord) bool {
		r.Reply = state
		return true
	})
	return state, cmp.Or(err, sendErr)
}

// sendReply returns an error only if the reply surely didn't arrive, and is to be tried again.
func (d delivery) sendReply(ctx context.Context, text string) (pb.ReplyState, error) {
	done, err := d.beginReply(d.item)
	if err != nil {
		return pb.ReplyState_REPLY_STATE_UNSPECIFIED, err
	}
	defer done()
	err = d.desk.Reply(ctx, d.deskConversation, text)
	if err == nil {
		return pb.ReplyState_REPLY_STATE_SENT, nil
	}
	switch failure, known := errors.AsType[*helpdesk.Failure](err); {
	case known && failure.Refused():
		return pb.ReplyState_REPLY_STATE_REFUSED, nil
	case known && failure.NotApplied():
		return pb.ReplyState_REPLY_STATE_UNSPECIFIED, fmt.Errorf("sending a reply: %w", err)
	default:
		slog.Warn("a reply may not have arrived", "tenant", d.tenant.Name, "parcel", d.item.Id, "error", err)
		return pb.ReplyState_REPLY_STATE_BEGUN, nil
	}
}

// tellStaff hands the conversation over if a person must see it and none has it. Otherwise it only leaves the outcome's note.
func (d delivery) tellStaff(ctx context.Context, o *pb.Outcome, c custody) error {
	if slices.Contains(statusesForPeople, o.Status) && !c.withPeople() {
		return d.handOver(ctx, o)
	}
	if o.Note == "" {
		return nil
	}
	if _, err := d.desk.Note(ctx, d.deskConversation, o.Note); err != nil {
		return fmt.Errorf("leaving a note: %w", err)
	}
	return nil
}

// handOver always ends with a note, because the note's position is stored: only a later message can hand the conversation back.
func (d delivery) handOver(ctx context.Context, o *pb.Outcome) error {
	if err := d.desk.HandOver(ctx, d.deskConversation); err != nil {
		return fmt.Errorf("handing a conversation over: %w", err)
	}
	note := cmp.Or(o.Note, handedOver+o.Detail)
	if o.Team != "" {
		note += "\nTeam: " + o.Team
	}
	if o.Priority != "" {
		note += "\nPriority: " + o.Priority
	}
	if team := d.teams[o.Team]; team != 0 {
		// A failure here is only logged: people have the conversation all the same, and the note names the team.
		if err := d.desk.Assign(ctx, d.deskConversation, team); err != nil {
			slog.Warn("assigning a conversation", "tenant", d.tenant.Name, "team", o.Team, "error", err)
		}
	}
	position, err := d.desk.Note(ctx, d.deskConversation, note)
	if err != nil {
		return fmt.Errorf("leaving the note of a hand-over: %w", err)
	}
	_, err = d.custody(ctx, d.item.ConversationId, func(c custody) bool {
		return c.observe(helpdesk.Event{Position: position, WithPeople: true})
	})
	return err
}

// progress returns the item's record. Unless change is nil, it may edit the record, which is stored if it returns true.
func (d delivery) progress(ctx context.Context, change func(*pb.DeliveryRecord) bool) (*pb.DeliveryRecord, error) {
	r := &pb.DeliveryRecord{}
	err := d.records.Update(ctx, d.tenant.Name, d.item.Id, r, func() (bool, error) {
		if err := records.CheckFormat(r.Format, format); err != nil {
			return false, err
		}
		if change == nil {
			return false, nil
		}
		r.Format = format
		return change(r), nil
	})
	return r, err
}
