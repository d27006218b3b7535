package ingest

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// approverText returns a message as an approver sees it: with its subject, signature and quotations, any of which may hold what matters.
func approverText(m *pb.Accepted, maxBytes int) string {
	text := strings.TrimSpace(m.UntrustedInput.GetSubject() + "\n" + mailtext.Visible(mailtext.BodyOf(m.UntrustedInput)))
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + fmt.Sprintf("\n[Cut short. The audit log has all of ticket %s.]", m.Header.TicketId)
}

// addToTranscript keeps a verified requester's message for the approver of a plan that may follow.
func (c conversation) addToTranscript(m *pb.Accepted) {
	identity := m.Header.Requester.Identity()
	if identity == "" {
		return
	}
	// Drop expired messages, so that a new plan doesn't copy old text into the ledger and keep it for longer.
	c.Said = slices.DeleteFunc(c.Said, func(said *pb.Said) bool { return !isRecent(said.At) })
	c.Said = appendKeepingLast(c.Said, &pb.Said{
		TicketId:         m.Header.TicketId,
		Identity:         identity,
		At:               m.Arrival.GetReceivedAt(),
		UntrustedInput:   approverText(m, limit.TranscriptMessageBytes),
		UntrustedSubject: m.UntrustedInput.GetSubject(),
	}, limit.TranscriptMessages)
}

// transcript returns what a ticket's requester has written, up to and including that ticket. Later messages are remarks.
func (c conversation) transcript(m *pb.Accepted) (texts []string) {
	if m == nil { // the ticket has an outcome, so its plan waits for approval with a transcript already
		return nil
	}
	if int(c.Tickets) > len(c.Said) && c.Tickets > 1 {
		texts = append(texts, "[The conversation has other messages, which are in the audit log.]")
	}
	for _, said := range c.saidBefore(m.Header) {
		texts = append(texts, said.UntrustedInput)
	}
	return append(texts, approverText(m, limit.RemarkBytes))
}

// saidBefore returns what the conversation keeps of a requester's messages before a ticket.
func (c conversation) saidBefore(h *pb.Header) []*pb.Said {
	own := slices.IndexFunc(c.Said, func(said *pb.Said) bool { return said.TicketId == h.GetTicketId() })
	earlier := slices.Clone(c.Said[:max(0, own)])
	return slices.DeleteFunc(earlier, func(said *pb.Said) bool { return said.Identity != h.GetRequester().Identity() })
}

// markRepeats returns a copy of a message that says which of its lines are its requester's usual subject and signature.
func (c conversation) markRepeats(m *pb.Accepted) *pb.Accepted {
	marked := &pb.Accepted{}
	proto.Merge(marked, m)
	marked.RepeatedLines = dialogue.RepeatedLines(m, c.saidBefore(m.GetHeader()))
	return marked
}
