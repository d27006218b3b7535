package console

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// templateFuncs are the functions that the templates call.
var templateFuncs = template.FuncMap{
	"commentBytes": func() int { return limit.CommentBytes },
	"highlight":    highlight,
	"humanize":     humanize,
	"isMessage":    isMessage,
	"isPast":       func(at *timestamppb.Timestamp) bool { return time.Now().After(at.AsTime()) },
	"number":       number,
	"pairs":        pairs,
	"reasonText":   func(reason string) string { return cmp.Or(outcome.Reason(reason).Sentence(), humanize(reason)) },
	"remaining":    remaining,
	"sentence":     sentence,
	"status":       statusName,
	"table":        tableOf,
}

// statuses are in the order of a chart's stack, from the bottom.
var statuses = []string{
	outcome.Resolved, outcome.NeedsInfo, outcome.Simulated, outcome.AwaitingApproval, outcome.Escalated,
	outcome.Quarantined, outcome.Ignored, outcome.Rejected, outcome.InProgress,
}

func statusName(status string) string {
	if status == outcome.Escalated {
		return "Handed over"
	}
	return humanize(status)
}

// humanize turns a code such as needs_info into "Needs info".
func humanize(code string) string { return capitalize(strings.ReplaceAll(code, "_", " ")) }

// sentence gives a text, such as an error's, a capital and a full stop.
func sentence(text string) string { return capitalize(strings.TrimSuffix(text, ".")) + "." }

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// number writes an integer with thousands separators.
func number(n any) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// remaining says roughly how long it is until a time.
func remaining(until *timestamppb.Timestamp) string {
	left := time.Until(until.AsTime())
	switch {
	case left >= 48*time.Hour:
		return fmt.Sprintf("%d days", left/(24*time.Hour))
	case left >= 2*time.Hour:
		return fmt.Sprintf("%d hours", left/time.Hour)
	case left >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", left/time.Minute)
	default:
		return fmt.Sprintf("%d seconds", max(0, left/time.Second))
	}
}

// isMessage reports whether an effect is a reply or a note, which is shown as a quotation.
func isMessage(effect *pb.Effect) bool {
	return effect.Tool == tool.SendReply.Name || effect.Tool == tool.AddNote.Name
}

// A highlighted is a text in three parts, of which the middle is marked.
type highlighted struct{ Before, Span, After string }

// highlight finds a span in a text. It finds none if the injection screen saw the span only after decoding the text.
func highlight(text, span string) highlighted {
	before, after, found := strings.Cut(text, span)
	if !found || span == "" {
		return highlighted{Before: text}
	}
	return highlighted{before, span, after}
}
