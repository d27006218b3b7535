package main

import (
	"context"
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

type classifyFlags struct {
	input         inputFlags
	tenant        string
	examplesFile  string
	examplesInput inputFlags
}

// A classification is what `classify` prints for one row.
type classification struct {
	Intent     string  `json:"intent"`
	Confidence float64 `json:"confidence"`
	Abstain    bool    `json:"abstain"`
	Reason     string  `json:"reason,omitempty"`
	ID         string  `json:"id,omitempty"`
	Error      string  `json:"error,omitempty"`
}

func (a *app) classifyCommand() *cobra.Command {
	var opts classifyFlags
	cmd := &cobra.Command{
		Use:   "classify FILE (--examples FILE | --tenant NAME)",
		Short: "Learn intents from examples, and say what each row asks for",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.classify(cmd.Context(), args[0], opts) },
	}
	opts.input.addTo(cmd, "")
	opts.examplesInput.addTo(cmd, "examples-")
	cmd.Flags().StringVar(&opts.examplesFile, "examples", "", "a `FILE` of rows with text and intent")
	cmd.Flags().StringVar(&opts.tenant, "tenant", "", "learn from this tenant's intents.yaml")
	cmd.MarkFlagsOneRequired("examples", "tenant")
	cmd.MarkFlagsMutuallyExclusive("examples", "tenant")
	return cmd
}

func (a *app) classify(ctx context.Context, file string, opts classifyFlags) error {
	rows, err := opts.input.read(file)
	if err != nil {
		return err
	}
	model, err := intentModel(a.dir)
	if err != nil {
		return err
	}
	examples, err := intentExamples(a.dir, opts)
	if err != nil {
		return err
	}
	classifier, err := intent.Learn(ctx, examples, model)
	if err != nil {
		return err
	}
	return a.printEachRow(ctx, rows, func(row ticketfile.Row) (any, error) {
		if row.Err != nil {
			return classification{Intent: intent.Unknown, Abstain: true, ID: row.ID, Error: describeRowError(row)}, nil //nolint:nilerr // a bad row is reported in its own result
		}
		found, err := classifier.Classify(ctx, textToClassify(row))
		if err != nil {
			return nil, err
		}
		return classification{
			Intent:     found.Intent,
			Confidence: found.Confidence,
			Abstain:    found.Abstain,
			Reason:     found.Reason,
			ID:         row.ID,
		}, nil
	})
}

// textToClassify returns a row's subject and what its sender newly wrote, without quoted mail.
func textToClassify(row ticketfile.Row) string {
	return strings.TrimSpace(row.Subject + "\n" + mailtext.NewText(row.WholeBody()))
}

// intentModel chooses the embedded model, unless dir is an operator's folder that names another.
func intentModel(dir string) (intent.Options, error) {
	config, err := settings.Load(dir)
	if errors.Is(err, settings.ErrNoFolder) {
		return intent.Options{}, nil
	}
	if err != nil {
		return intent.Options{}, err
	}
	return compiler.IntentModel(config)
}

// intentExamples returns the examples of the tenant or the file that the flags name.
func intentExamples(dir string, opts classifyFlags) ([]intent.Example, error) {
	if opts.tenant == "" {
		return readIntentExamples(opts.examplesFile, opts.examplesInput)
	}
	_, tenant, err := loadTenant(dir, opts.tenant)
	if err != nil {
		return nil, err
	}
	return compiler.Examples(tenant), nil
}

func readIntentExamples(file string, input inputFlags) ([]intent.Example, error) {
	rows, err := input.read(file)
	if err != nil {
		return nil, err
	}
	var examples []intent.Example
	var incomplete []ticketfile.Row
	for _, row := range rows {
		if row.Err != nil {
			continue // read has reported it
		}
		text := textToClassify(row)
		if text == "" || row.Intent == "" {
			row.Err = errors.New("an example needs a text and an intent")
			incomplete = append(incomplete, row)
			continue
		}
		examples = append(examples, intent.Example{Text: text, Intent: row.Intent})
	}
	if len(examples) == 0 { // probably a wrong column, so don't list every row
		return nil, fmt.Errorf("%s has no row with both a text and an intent; name a column with --examples-column intent=NAME", file)
	}
	for _, row := range incomplete {
		notify("%s", describeRowError(row))
	}
	return examples, nil
}
