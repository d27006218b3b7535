package channel

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// somebodyElse is the digest of a verified customer who can't be named. It equals no senderDigest.
const somebodyElse = "unknown"

// A sender record says which customer is verified in a conversation, or in a session of the helpdesk's widget. It shows
// when that changes, as it does when a customer signs out or the helpdesk merges two contacts.
// Its methods do no I/O themselves, and each is safe to repeat.
type sender struct{ *pb.SenderRecord }

// initIfNew fills a record that isn't stored yet. The first release stored none, so the conversation may have had another
// verified customer already: followsAnother says whether it has.
func (s sender) initIfNew(followsAnother func() (bool, error)) error {
	if s.Format != 0 {
		return nil
	}
	s.Format = format
	follows, err := followsAnother()
	if follows {
		s.Digest = somebodyElse
	}
	return err
}

// observe applies the senderDigest of the message at a position, and reports whether that changed the record.
func (s sender) observe(position uint64, who string) bool {
	if who == s.Digest || position <= s.Since {
		return false
	}
	if s.Digest != "" {
		s.ChangedAt = position
	}
	s.Digest = who
	s.Since = position
	return true
}

func (s sender) hasOnlyBeen(who string) bool { return s.ChangedAt == 0 && s.Digest == who }

// checkSender reports whether a customer's message is the first that is no longer from the verified customer.
// It also clears the ticket's requester if a merge of contacts may have given them their identity.
func (b *helpdeskBot) checkSender(ctx context.Context, conversationID string, e helpdesk.Event) (changed bool, err error) {
	if e.Proof.Refusal != nil {
		slog.Warn("a customer's token was refused", "tenant", b.tenant.Name, "conversation", conversationID, "why", e.Proof.Refusal)
	}
	keys := []string{conversationID}
	if e.Proof.Transferable && e.Proof.Session != "" { // Track the session too, or starting a new conversation would hide a merge.
		keys = append(keys, b.idPrefix+"session-"+e.Proof.Session)
	}
	who := senderDigest(e)
	identity := e.Ticket.Requester.Identity()
	followsAnother := func() (bool, error) {
		return b.conversations.HasOtherVerified(ctx, b.tenant.Name, conversationID, identity)
	}
	for _, key := range keys {
		s, err := b.observeSender(ctx, key, e.Position, who, followsAnother)
		if err != nil {
			return false, fmt.Errorf("noting the sender: %w", err)
		}
		if e.Proof.Transferable && !s.hasOnlyBeen(who) {
			e.Ticket.Requester = &pb.Requester{}
		}
		changed = changed || s.ChangedAt == e.Position
	}
	return changed, nil
}

// senderDigest stands for a message's verified customer, and is empty if there is none.
// It is salted with the session's random id, which only the helpdesk keeps, so that a record names no customer.
func senderDigest(e helpdesk.Event) string {
	identity := e.Ticket.Requester.Identity()
	if identity == "" {
		return ""
	}
	return digest("sender", e.Proof.Session, identity)
}

// observeSender is sender.observe on the stored record with a key, which it returns.
func (b *helpdeskBot) observeSender(
	ctx context.Context, key string, position uint64, who string, followsAnother func() (bool, error),
) (sender, error) {
	s := sender{&pb.SenderRecord{}}
	err := b.records.Update(ctx, b.tenant.Name, key, s.SenderRecord, func() (bool, error) {
		if err := records.CheckFormat(s.Format, format); err != nil {
			return false, err
		}
		if err := s.initIfNew(followsAnother); err != nil {
			return false, err
		}
		return s.observe(position, who), nil
	})
	return s, err
}
