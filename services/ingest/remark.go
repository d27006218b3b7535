package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/dialogue"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/mailtext"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// remark puts a message before the approver of each plan in its thread, or ends the plan, before any reader sees the message.
// A plan that has gone ahead meanwhile counts as acted in the thread that the reader gets.
func (in *ingest) remark(ctx context.Context, m *pb.Accepted) error {
	var inTime []*pb.Request
	for _, waiting := range m.Thread.Waiting {
		r := &pb.Remark{Header: waiting.Header, TicketId: m.Header.TicketId, UntrustedInput: inFull(m, limit.RemarkBytes)}
		if dialogue.Ends(dialogue.Read(m).On(m.Thread, waiting)) {
			r.Ends = string(outcome.Superseded)
		}
		receipt, err := bus.Ask[*pb.RemarkReceipt](ctx, in.host.Party, bus.Remarks, r)
		if bus.Unanswered(err) {
			return stage.ErrWait
		} else if err != nil {
			return fmt.Errorf("showing a message to its plan's approver: %w", err)
		}
		if receipt.Ended || receipt.Shown && r.Ends == "" {
			inTime = append(inTime, waiting)
		}
	}
	m.Thread.Acted = m.Thread.Acted || len(inTime) < len(m.Thread.Waiting)
	m.Thread.Waiting = inTime
	return nil
}

// inFull returns a message as an approver sees it: with its subject, signature and quotations, any of which may hold what matters.
func inFull(m *pb.Accepted, maxBytes int) string {
	text := strings.TrimSpace(m.UntrustedInput.GetSubject() + "\n" + mailtext.Visible(m.UntrustedInput.GetBody()))
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + fmt.Sprintf("\n[Cut short. The audit log has all of ticket %s.]", m.Header.TicketId)
}

// remember keeps a verified requester's message for the approver of a plan that may follow.
func (c conversation) remember(m *pb.Accepted) {
	if identity := m.Header.Requester.Identity(); identity != "" {
		said := &pb.Said{TicketId: m.Header.TicketId, Identity: identity, UntrustedInput: inFull(m, limit.SaidBytes)}
		c.Said = append(c.Said[max(0, len(c.Said)+1-limit.Said):], said)
	}
}

// transcript returns what a ticket's requester has written up to that ticket. Later messages are remarks.
func (c conversation) transcript(m *pb.Accepted) (texts []string) {
	if m == nil { // the ticket has an outcome, so its plan is parked already
		return nil
	}
	if len(c.Said) == limit.Said {
		texts = append(texts, "[The conversation may have older messages, which are in the audit log.]")
	}
	own := slices.IndexFunc(c.Said, func(s *pb.Said) bool { return s.TicketId == m.Header.TicketId })
	for _, said := range c.Said[:max(0, own)] {
		if said.Identity == m.Header.Requester.Identity() {
			texts = append(texts, said.UntrustedInput)
		}
	}
	return append(texts, inFull(m, limit.RemarkBytes))
}
