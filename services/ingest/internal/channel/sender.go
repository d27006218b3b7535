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

// A sender is who is verified in a conversation or a session. Its methods do no I/O themselves, and each is safe to repeat.
type sender struct{ *pb.SenderRecord }

// begin fills a record that isn't stored yet. The first release stored none, so its conversation may be older than it.
func (s sender) begin(followsAnother func() (bool, error)) error {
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

// observe takes in the senderDigest of a message, and reports whether that changed the record.
func (s sender) observe(position uint64, who string) bool {
	if who == s.Digest || position <= s.Since {
		return false
	}
	if s.Digest != "" {
		s.ChangedAt = position
	}
	s.Digest, s.Since = who, position
	return true
}

func (s sender) hasOnlyBeen(who string) bool { return s.ChangedAt == 0 && s.Digest == who }

// checkSender reports whether a customer's message is the first that is no longer from the verified customer.
// It unverifies the requester if a contact merge may have given them their identity.
func (b *bot) checkSender(ctx context.Context, conversation string, e helpdesk.Event) (changed bool, err error) {
	if e.Proof.Refusal != nil {
		slog.Warn("a customer's token was refused", "tenant", b.tenant.Name, "conversation", conversation, "why", e.Proof.Refusal)
	}
	keys := []string{conversation}
	if e.Proof.Transferable && e.Proof.Session != "" { // or a new conversation would hide the merge
		keys = append(keys, b.prefix+"session-"+e.Proof.Session)
	}
	who, identity := senderDigest(e), e.Ticket.Requester.Identity()
	followsAnother := func() (bool, error) {
		return b.conversations.HasOtherVerified(ctx, b.tenant.Name, conversation, identity)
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

// senderDigest is salted with the session's random id, which only the helpdesk keeps. So a record names no customer.
func senderDigest(e helpdesk.Event) string {
	identity := e.Ticket.Requester.Identity()
	if identity == "" {
		return ""
	}
	return digest("sender", e.Proof.Session, identity)
}

func (b *bot) observeSender(ctx context.Context, key string, position uint64, who string, followsAnother func() (bool, error)) (sender, error) {
	s := sender{&pb.SenderRecord{}}
	return s, b.records.Update(ctx, b.tenant.Name, key, s.SenderRecord, func() (bool, error) {
		if err := records.CheckFormat(s.Format, format); err != nil {
			return false, err
		}
		if err := s.begin(followsAnother); err != nil {
			return false, err
		}
		return s.observe(position, who), nil
	})
}
