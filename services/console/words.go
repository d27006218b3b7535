package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var helpers = template.FuncMap{
	"words": words, "status": statusName, "number": number, "remaining": remaining, "pairs": pairs, "table": tableOf, "around": around,
	"spoken": spoken, "sentence": sentence,
	"because":      func(reason string) string { return cmp.Or(outcome.Reason(reason).Sentence(), words(reason)) },
	"past":         func(at *timestamppb.Timestamp) bool { return time.Now().After(at.AsTime()) },
	"commentBytes": func() int { return limit.CommentBytes },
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
	return words(status)
}

// words turns a code such as needs_info into "Needs info".
func words(code string) string { return capital(strings.ReplaceAll(code, "_", " ")) }

func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func number(n any) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

func remaining(until *timestamppb.Timestamp) string {
	switch left := time.Until(until.AsTime()); {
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

// plain writes a value exactly, with no rounding or translation, since a signature may cover it.
func plain(v *structpb.Value) string {
	if text, ok := v.GetKind().(*structpb.Value_StringValue); ok {
		return text.StringValue
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)        // the template does that
	_ = encoder.Encode(v.AsInterface()) // it came from JSON's own types
	return strings.TrimSpace(text.String())
}

type pair struct{ Name, Value string }

func pairs(s *structpb.Struct) (all []pair) {
	for name, v := range yamlfile.Sorted(s.GetFields()) {
		all = append(all, pair{name, plain(v)})
	}
	return all
}

// spoken reports whether an effect only writes words, which are then shown as a quotation.
func spoken(e *pb.Effect) bool { return e.Tool == tool.SendReply.Name || e.Tool == tool.AddNote.Name }

type table struct {
	Columns []string
	Rows    [][]string
}

// tableOf leaves out the columns that are null throughout, and puts the id first.
func tableOf(rows []*structpb.Struct) (t table) {
	filled := map[string]bool{}
	for _, row := range rows {
		for name, v := range row.GetFields() {
			filled[name] = filled[name] || v.AsInterface() != nil
		}
	}
	for name, shown := range yamlfile.Sorted(filled) {
		if shown && name == "id" {
			t.Columns = slices.Insert(t.Columns, 0, name)
		} else if shown {
			t.Columns = append(t.Columns, name)
		}
	}
	for _, row := range rows {
		cells := make([]string, len(t.Columns))
		for i, name := range t.Columns {
			if v := row.GetFields()[name]; v.AsInterface() != nil {
				cells[i] = plain(v)
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// A marked is a text in three parts, of which the middle is highlighted.
type marked struct{ Before, Span, After string }

// around finds a span in a text. It finds none if the screen saw the span only after decoding the text.
func around(text, span string) marked {
	before, after, found := strings.Cut(text, span)
	if !found || span == "" {
		return marked{Before: text}
	}
	return marked{before, span, after}
}
