package backtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/extract"
	"github.com/interlock/interlock/internal/understand/intent"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// statuses are those that a backtest can give, from the least work for people to the most, and then the refusals.
var statuses = []string{
	outcome.Resolved, outcome.NeedsInfo, outcome.AwaitingApproval, outcome.Escalated, outcome.Quarantined,
	outcome.Ignored, outcome.Rejected,
}

// An expectation is the outcome that a row expects. An empty field checks nothing.
type expectation ticketfile.Expected

var separators = strings.NewReplacer(" ", "_", "-", "_")

// asCode lets a spreadsheet's "Needs info" stand for needs_info.
func asCode(text string) string { return separators.Replace(strings.ToLower(text)) }

// readExpectations returns one for each row. It refuses values that no outcome could have, before any ticket runs.
func readExpectations(rows []ticketfile.Row, t *compiled.Tenant) ([]expectation, error) {
	intents := append(slices.Collect(maps.Keys(t.Intents)), intent.Unknown, extract.FlaggedIntent)
	intents = slices.Compact(slices.Sorted(slices.Values(intents)))
	all := make([]expectation, len(rows))
	var mistakes []error
	for i, row := range rows {
		if len(mistakes) >= limit.BacktestListed {
			break
		}
		if row.Err != nil {
			continue
		}
		expected, rowMistakes := readExpectation(row, intents)
		all[i] = expected
		mistakes = append(mistakes, rowMistakes...)
	}
	return all, errors.Join(mistakes...)
}

func readExpectation(row ticketfile.Row, intents []string) (expected expectation, mistakes []error) {
	refuse := func(column, given, fix string) {
		mistakes = append(mistakes, fmt.Errorf("%s: row %d: %s is %.40q: %s", row.Where, row.Number, column, given, fix))
	}
	given := row.Expected
	expected = expectation{Status: findCode(statuses, given.Status), Intent: findCode(intents, given.Intent), Reason: asCode(given.Reason)}
	if given.Status != "" && expected.Status == "" {
		refuse("expected_status", given.Status, "write one of "+strings.Join(statuses, ", "))
	}
	if given.Intent != "" && expected.Intent == "" {
		refuse("expected_intent", given.Intent, "write one of "+strings.Join(intents, ", "))
	}
	if given.Reason != "" && outcome.Reason(expected.Reason).Sentence() == "" {
		refuse("expected_reason", given.Reason, "write a reason's code from docs/contract.md, such as no_skill or hand_over_rule")
	}
	return expected, mistakes
}

// findCode returns the choice that a cell's text stands for, or "".
func findCode(choices []string, text string) string {
	for _, choice := range choices {
		if asCode(choice) == asCode(text) {
			return choice
		}
	}
	return ""
}

// A Mismatch is one way in which an outcome is not as its row expects.
type Mismatch struct {
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

func (m Mismatch) String() string {
	if m.Got == "" {
		return fmt.Sprintf("expected the %s %s, got none", m.Field, m.Expected)
	}
	return fmt.Sprintf("expected the %s %s, got %s", m.Field, m.Expected, m.Got)
}

func (e expectation) mismatches(o *pb.Outcome) []Mismatch {
	all := []Mismatch{{"status", e.Status, o.Status}, {"intent", e.Intent, o.Intent}, {"reason", e.Reason, o.Reason}}
	return slices.DeleteFunc(all, func(m Mismatch) bool { return m.Expected == "" || m.Expected == m.Got })
}
