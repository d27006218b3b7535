package main

import (
	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/understand/screen"
)

func (a *app) screenCommand() *cobra.Command {
	var in input
	cmd := &cobra.Command{
		Use:   "screen FILE",
		Short: "Say for each row whether it looks like a prompt injection",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, err := in.read(args[0])
			if err != nil {
				return err
			}
			return a.printEach(cmd, rows, screenRow)
		},
	}
	in.addFlags(cmd, "")
	return cmd
}

func screenRow(row ticketfile.Row) (any, error) {
	type result struct {
		Injection bool    `json:"injection"`
		Score     float64 `json:"score"`
		Rule      string  `json:"rule,omitempty"`
		Span      string  `json:"span,omitempty"`
		ID        string  `json:"id,omitempty"`
		Error     string  `json:"error,omitempty"`
	}
	if problem := rowProblem(row); problem != "" { // what can't be read can't be cleared
		return result{Injection: true, Score: 1, ID: row.ID, Error: problem}, nil
	}
	v := screen.Check(row.Subject + "\n" + row.WholeBody().Joined())
	return result{Injection: v.Injection, Score: v.Score, Rule: v.Rule, Span: v.Span, ID: row.ID}, nil
}
