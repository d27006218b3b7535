package main

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// encodeRows returns the message that a ticket system would publish for each row. A row without an id gets one that is
// derived from its content, so that running a file twice repeats no effect.
func encodeRows(rows []ticketfile.Row) ([][]byte, error) {
	messages := make([][]byte, len(rows))
	copies := map[[sha256.Size]byte]int{} // identical rows are still separate tickets, so each copy gets a number
	for i, row := range rows {
		if row.Err != nil {
			// Send something that ingest will reject, so that the audit log has this row too.
			messages[i] = fmt.Appendf(nil, `"row %d could not be read"`, row.Number)
			continue
		}
		ticket := rowToTicket(row)
		if ticket.Id == "" {
			digest := rowDigest(row)
			copies[digest]++
			ticket.Id = fmt.Sprintf("row-%x-%d", digest[:8], copies[digest])
		}
		message, err := pb.JSON(ticket)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", row.Where, err)
		}
		messages[i] = message
	}
	return messages, nil
}

// rowDigest must stay the same from release to release, or a file that is run again would get new ticket ids.
func rowDigest(row ticketfile.Row) [sha256.Size]byte {
	content := fmt.Appendf(nil, "%+q %+q %+q %+q %d", row.ConversationID, row.Subject, row.WholeBody().Joined(), row.Requester, row.CreatedAt.Unix())
	return sha256.Sum256(content)
}

func rowToTicket(row ticketfile.Row) *pb.Ticket {
	ticket := &pb.Ticket{
		Id:             row.ID,
		ConversationId: row.ConversationID,
		Language:       row.Language,
		Headers:        row.Headers,
		FromAgent:      row.FromAgent,
		HandBack:       row.HandBack,
		Subject:        sendableText(row.Subject, limit.SubjectBytes),
		Body:           sendableText(row.Body, limit.BodyBytes),
		Requester: &pb.Requester{
			Id:       row.Requester.ID,
			Email:    row.Requester.Email,
			Phone:    row.Requester.Phone,
			Verified: row.Requester.Verified,
		},
	}
	if joined := row.WholeBody().Joined(); len(joined) > limit.BodyBytes { // the two parts share one limit
		ticket.Body = sendableText(joined, limit.BodyBytes)
	} else {
		ticket.HtmlPart = sendableText(row.HTMLPart, limit.BodyBytes)
	}
	if !row.CreatedAt.IsZero() {
		ticket.CreatedAt = timestamppb.New(row.CreatedAt)
	}
	return ticket
}

// sendableText returns the text as valid UTF-8. It replaces a text that is too long with a placeholder that is
// one byte too long, which the bus can still carry and ingest will reject.
func sendableText(text string, maxBytes int) string {
	if len(text) > maxBytes {
		return strings.Repeat(".", maxBytes+1)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
