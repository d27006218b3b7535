package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/understand/screen"
)

// A screening is what `screen` prints for one row.
type screening struct {
	Injection bool    `json:"injection"`
	Score     float64 `json:"score"`
	Rule      string  `json:"rule,omitempty"`
	Span      string  `json:"span,omitempty"`
	ID        string  `json:"id,omitempty"`
	Error     string  `json:"error,omitempty"`
}

func (a *app) screenCommand() *cobra.Command {
	var input inputFlags
	cmd := &cobra.Command{
		Use:   "screen FILE",
		Short: "Say for each row whether it looks like a prompt injection",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.screen(cmd.Context(), args[0], input) },
	}
	input.addTo(cmd, "")
	return cmd
}

func (a *app) screen(ctx context.Context, file string, input inputFlags) error {
	rows, err := input.read(file)
	if err != nil {
		return err
	}
	return a.printEachRow(ctx, rows, screenRow)
}

func screenRow(row ticketfile.Row) (any, error) {
	if row.Err != nil { // fail closed: a row that can't be read counts as an injection
		return screening{Injection: true, Score: 1, ID: row.ID, Error: describeRowError(row)}, nil //nolint:nilerr // a bad row is reported in its own result
	}
	verdict := screen.Check(row.Subject + "\n" + row.WholeBody().Joined())
	return screening{Injection: verdict.Injection, Score: verdict.Score, Rule: verdict.Rule, Span: verdict.Span, ID: row.ID}, nil
}
