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
	outcome.Resolved, outcome.NeedsInfo, outcome.AwaitingApproval, outcome.Escalated, outcome.Quarantined, outcome.Ignored, outcome.Rejected,
}

// An expectation leaves empty what it doesn't check.
type expectation ticketfile.Expected

var separators = strings.NewReplacer(" ", "_", "-", "_")

// code lets a spreadsheet's "Needs info" stand for needs_info.
func code(text string) string { return separators.Replace(strings.ToLower(text)) }

// expectations refuses a value that no outcome could have, before any ticket runs.
func expectations(rows []ticketfile.Row, t *compiled.Tenant) ([]expectation, error) {
	intents := append(slices.Collect(maps.Keys(t.Intents)), intent.Unknown, extract.FlaggedIntent)
	intents = slices.Compact(slices.Sorted(slices.Values(intents)))
	all := make([]expectation, len(rows))
	var mistakes []error
	for i, row := range rows {
		refuse := func(column, given, fix string) {
			mistakes = append(mistakes, fmt.Errorf("%s: row %d: %s is %.40q: %s", row.Where, row.Number, column, given, fix))
		}
		choose := func(column, given string, choices []string) string {
			if i := slices.IndexFunc(choices, func(choice string) bool { return code(choice) == code(given) }); i >= 0 {
				return choices[i]
			} else if given != "" {
				refuse(column, given, "write one of "+strings.Join(choices, ", "))
			}
			return ""
		}
		if row.Err != nil || len(mistakes) >= limit.BacktestListed {
			continue
		}
		e := row.Expected
		all[i] = expectation{Status: choose("expected_status", e.Status, statuses), Intent: choose("expected_intent", e.Intent, intents), Reason: code(e.Reason)}
		if e.Reason != "" && outcome.Reason(all[i].Reason).Sentence() == "" {
			refuse("expected_reason", e.Reason, "write a reason's code from docs/contract.md, such as no_skill or hand_over_rule")
		}
	}
	return all, errors.Join(mistakes...)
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
