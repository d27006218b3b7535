package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/escape"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A printer writes a command's results, for people or for programs.
type printer struct {
	out  io.Writer
	json bool
}

// print writes v as one line of JSON under --json, and the text otherwise.
func (p printer) print(v any, format string, args ...any) error {
	if p.json {
		return p.printJSON(v)
	}
	_, err := fmt.Fprintln(p.out, printable(fmt.Sprintf(format, args...)))
	return err
}

func (p printer) printJSON(v any) error {
	if m, ok := v.(proto.Message); ok {
		v = wire{m}
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(p.out, escapeControls(line.String()))
	return err
}

// escapeControls does for JSON what printable does for text, without changing its value.
// The encoder leaves DEL, the C1 controls and the bidirectional marks as they are.
func escapeControls(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if escape.Active(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// printPages prints a list that a service gives page by page, in order of id.
func printPages[Item interface{ GetId() string }](p printer, ifNone string, describe func(Item) string, next func(afterID string) ([]Item, error)) error {
	for afterID := ""; ; {
		items, err := next(afterID)
		if err == nil && len(items) == 0 && afterID == "" && !p.json {
			notify("%s", ifNone)
		}
		if err != nil || len(items) == 0 {
			return err
		}
		for _, item := range items {
			if err := p.print(item, "%s", describe(item)); err != nil {
				return err
			}
			afterID = item.GetId()
		}
	}
}

// An object is a JSON result that needs no type of its own.
type object = map[string]any

// wire lets a protobuf message stand inside other JSON.
type wire struct{ proto.Message }

func (w wire) MarshalJSON() ([]byte, error) { return pb.JSON(w.Message) }

func wires[M proto.Message](messages []M) []wire {
	all := make([]wire, len(messages))
	for i, m := range messages {
		all[i] = wire{m}
	}
	return all
}

// notify tells the person at the terminal something that is no part of the result.
func notify(format string, args ...any) {
	fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
}

// printable keeps a customer's text from driving the terminal or reordering what a supervisor reads.
func printable(text string) string { return escape.Text(text) }

// field returns an indented line, or nothing for an empty text. Further lines are marked, so that none can pose as a field.
func field(label, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("\n  %-9s %s", label, strings.ReplaceAll(text, "\n", "\n          | "))
}

func describeEffects(label string, effects []*pb.Effect) (lines string) {
	for _, e := range effects {
		lines += field(label, strings.TrimSpace(fmt.Sprintf("%s (%s) %s", e.Tool, e.Risk, value.Describe(e.Args))))
	}
	return lines
}

func describeOutcome(o *pb.Outcome) string {
	return strings.TrimSpace(o.TicketId+"  "+o.Status+"  "+o.Intent) +
		field("why", o.Detail) + field("team", strings.TrimSpace(o.Team+" "+o.Priority)) + field("approval", o.GetApprovalId()) +
		field("reply", o.Reply) + field("note", o.Note) + describeEffects("did", o.Effects) +
		field("draft", o.Draft.GetReply()) + describeEffects("would", o.Draft.GetEffects())
}

// progress returns a bar for a long run. It shows only where results don't already scroll past.
func progress(rows int) *progressbar.ProgressBar { return progressOf(rows, true) }

func progressOf(rows int, printsEach bool) *progressbar.ProgressBar {
	const long = 100
	scrolls := printsEach && term.IsTerminal(int(os.Stdout.Fd()))
	visible := rows >= long && term.IsTerminal(int(os.Stderr.Fd())) && !scrolls
	return progressbar.NewOptions(max(rows, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(visible),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
}
