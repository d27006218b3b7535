package main

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// field returns a new, indented line with a label and a text, or nothing if the text is empty.
// It marks the text's further lines, so that a customer can't write one that looks like another field.
func field(label, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("\n  %-9s %s", label, strings.ReplaceAll(text, "\n", "\n          | "))
}

func describeOutcome(result *pb.Outcome) string {
	return strings.TrimSpace(result.TicketId+"  "+result.Status+"  "+result.Intent) +
		field("why", result.Detail) +
		field("team", strings.TrimSpace(result.Team+" "+result.Priority)) +
		field("approval", result.GetApprovalId()) +
		field("reply", result.Reply) +
		field("note", result.Note) +
		describeEffects("did", result.Effects) +
		field("draft", result.Draft.GetReply()) +
		describeEffects("would", result.Draft.GetEffects())
}

func describeEffects(label string, effects []*pb.Effect) string {
	var text string
	for _, effect := range effects {
		call := fmt.Sprintf("%s (%s) %s", effect.Tool, effect.Risk, value.Describe(effect.Args))
		text += field(label, strings.TrimSpace(call))
	}
	return text
}

func describeCallsInFlight(calls []*pb.CallInFlight) string {
	var text string
	for _, call := range calls {
		text += fmt.Sprintf("\nin flight: %s for %s's ticket %s", call.Tool, call.Tenant, call.TicketId)
		if call.Harmless {
			text += ", which changes nothing"
		}
	}
	return text
}

func describeTime(at *timestamppb.Timestamp) string { return at.AsTime().Format(time.RFC3339) }
