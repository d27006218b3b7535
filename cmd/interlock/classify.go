package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/understand/intent"
)

type classification struct {
	Intent     string  `json:"intent"`
	Confidence float64 `json:"confidence"`
	Abstain    bool    `json:"abstain"`
	Reason     string  `json:"reason,omitempty"`
	ID         string  `json:"id,omitempty"`
	Error      string  `json:"error,omitempty"`
}

func (a *app) classifyCommand() *cobra.Command {
	var in, examplesIn input
	var examplesFile, tenant string
	cmd := &cobra.Command{
		Use:   "classify FILE (--examples FILE | --tenant NAME)",
		Short: "Learn intents from examples, and say what each row asks for",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, err := in.read(args[0])
			if err != nil {
				return err
			}
			options, err := a.intentOptions()
			if err != nil {
				return err
			}
			examples, err := a.examples(tenant, examplesFile, examplesIn)
			if err != nil {
				return err
			}
			classifier, err := intent.Learn(cmd.Context(), examples, options)
			if err != nil {
				return err
			}
			return a.printEach(cmd, rows, func(row ticketfile.Row) (any, error) {
				if problem := rowProblem(row); problem != "" {
					return classification{Intent: intent.Unknown, Abstain: true, ID: row.ID, Error: problem}, nil
				}
				p, err := classifier.Classify(cmd.Context(), newText(row))
				return classification{Intent: p.Intent, Confidence: p.Confidence, Abstain: p.Abstain, Reason: p.Reason, ID: row.ID}, err
			})
		},
	}
	in.addFlags(cmd, "")
	examplesIn.addFlags(cmd, "examples-")
	cmd.Flags().StringVar(&examplesFile, "examples", "", "a `FILE` of rows with text and intent")
	cmd.Flags().StringVar(&tenant, "tenant", "", "learn from this tenant's intents.yaml")
	cmd.MarkFlagsOneRequired("examples", "tenant")
	cmd.MarkFlagsMutuallyExclusive("examples", "tenant")
	return cmd
}

func newText(row ticketfile.Row) string {
	return strings.TrimSpace(row.Subject + "\n" + mailtext.NewText(row.WholeBody()))
}

// intentOptions chooses the embedded model, unless there is a folder that names another.
func (a *app) intentOptions() (intent.Options, error) {
	c, err := settings.Load(a.dir)
	if errors.Is(err, settings.ErrNoFolder) {
		return intent.Options{}, nil
	} else if err != nil {
		return intent.Options{}, err
	}
	return compiler.IntentModel(c)
}

func (a *app) examples(tenant, file string, in input) ([]intent.Example, error) {
	if tenant != "" {
		_, t, err := a.loadTenant(tenant)
		if err != nil {
			return nil, err
		}
		return compiler.Examples(t), nil
	}
	rows, err := in.read(file)
	var examples []intent.Example
	var unusable []ticketfile.Row
	for _, row := range rows {
		if text := newText(row); row.Err == nil && row.Intent != "" && text != "" {
			examples = append(examples, intent.Example{Text: text, Intent: row.Intent})
		} else if row.Err == nil {
			row.Err = errors.New("an example needs a text and an intent")
			unusable = append(unusable, row)
		}
	}
	if err == nil && len(examples) == 0 {
		return nil, fmt.Errorf("%s has no row with both a text and an intent; name a column with --examples-column intent=NAME", file)
	}
	for _, row := range unusable {
		notify("%s", rowProblem(row))
	}
	return examples, err
}
