package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/escape"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A printer writes a command's results: as text for people, or as JSON for programs.
type printer struct {
	out  io.Writer
	json bool
}

// print writes the result as one line of JSON under --json, and the formatted text otherwise.
func (p printer) print(result any, format string, args ...any) error {
	if p.json {
		return p.printJSON(result)
	}
	_, err := fmt.Fprintln(p.out, printable(fmt.Sprintf(format, args...)))
	return err
}

func (p printer) printJSON(result any) error {
	if message, ok := result.(proto.Message); ok {
		result = protoJSON{message}
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return fmt.Errorf("encoding the result: %w", err)
	}
	_, err := io.WriteString(p.out, escapeControls(line.String()))
	return err
}

// printPages prints a list that a service returns page by page, in order of id.
func printPages[Item interface{ GetId() string }](
	out printer, ifEmpty string, describe func(Item) string, nextPage func(afterID string) ([]Item, error),
) error {
	lastID := ""
	for {
		items, err := nextPage(lastID)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			break
		}
		for _, item := range items {
			if err := out.print(item, "%s", describe(item)); err != nil {
				return err
			}
			lastID = item.GetId()
		}
	}
	if lastID == "" && !out.json {
		notify("%s", ifEmpty)
	}
	return nil
}

// notify writes to standard error something that is no part of the result.
func notify(format string, args ...any) {
	fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
}

// printable escapes the characters with which a customer's text could control the terminal, or reorder what a supervisor reads.
func printable(text string) string { return escape.Text(text) }

// escapeControls does for JSON what printable does for text, without changing the JSON's value.
// It is needed because the encoder leaves DEL, the C1 controls and the bidirectional marks as they are.
func escapeControls(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if escape.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// An object is a JSON result that needs no type of its own.
type object = map[string]any

// protoJSON lets a protobuf message be part of a larger JSON result.
type protoJSON struct{ proto.Message }

func (p protoJSON) MarshalJSON() ([]byte, error) { return pb.JSON(p.Message) }

func protoJSONList[M proto.Message](messages []M) []protoJSON {
	list := make([]protoJSON, len(messages))
	for i, message := range messages {
		list[i] = protoJSON{message}
	}
	return list
}
