package intake

import (
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A jsonTicket is a ticket as ticket systems write it. protojson would refuse numbers as ids, and `"verified": false`.
type jsonTicket struct {
	ID             stringOrNumber `json:"id"`
	ConversationID stringOrNumber `json:"conversation_id"`
	Requester      struct {
		ID       stringOrNumber `json:"id"`
		Email    string         `json:"email"`
		Phone    stringOrNumber `json:"phone"`
		Verified any            `json:"verified"`
	} `json:"requester"`
	Subject   string            `json:"subject"`
	Body      string            `json:"body"`
	HTMLPart  string            `json:"html_part"`
	Language  string            `json:"language"`
	CreatedAt string            `json:"created_at"`
	Headers   map[string]string `json:"headers"`
	FromAgent bool              `json:"from_agent"`
	HandBack  bool              `json:"hand_back"`
}

// A stringOrNumber keeps a number's digits as they were written, so that a long id isn't rounded.
type stringOrNumber string

func (s *stringOrNumber) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || ('0' <= data[0] && data[0] <= '9') {
		*s = stringOrNumber(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// decodeJSON fills t. It sets the ids even if it fails, where they could be read.
func decodeJSON(data []byte, t *pb.Ticket) *outcome.Stop {
	var sent jsonTicket
	err := json.Unmarshal(data, &sent)
	t.Id = string(sent.ID)
	t.ConversationId = string(sent.ConversationID)
	if err != nil {
		return explainJSONError(err)
	}
	t.Subject = sent.Subject
	t.Body = sent.Body
	t.HtmlPart = sent.HTMLPart
	t.Language = sent.Language
	t.Headers = sent.Headers
	t.FromAgent = sent.FromAgent
	t.HandBack = sent.HandBack

	r := sent.Requester
	verified, isString := r.Verified.(string)
	if !isString && r.Verified != nil && r.Verified != false {
		return outcome.Stopf(outcome.Malformed, verifiedRule)
	}
	t.Requester = &pb.Requester{Id: string(r.ID), Email: r.Email, Phone: string(r.Phone), Verified: verified}

	if sent.CreatedAt != "" {
		at, err := time.Parse(time.RFC3339, sent.CreatedAt)
		if err != nil {
			return outcome.Stopf(outcome.Malformed, "created_at must be a time such as 2026-01-31T09:00:00Z")
		}
		t.CreatedAt = timestamppb.New(at)
	}
	return nil
}

func explainJSONError(err error) *outcome.Stop {
	wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return outcome.Stopf(outcome.Malformed, "broken JSON: %v", err)
	case wrongType.Field == "":
		return outcome.Stopf(outcome.Malformed, "a ticket is one JSON object")
	default:
		return outcome.Stopf(outcome.Malformed, "%s can't be a JSON %s", wrongType.Field, wrongType.Value)
	}
}
