package planner

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// An answer is a skill as the model writes it: in the part of the skill language that a strict JSON schema can describe.
type answer struct {
	Needs []struct{ Slot, Candidates string }
	Steps []struct {
		Tool, ID, When, Require, Note string
		Args, Reply, Confirm          map[string]string
	}
}

// toYAML writes an answer as an operator would have. The model chooses neither the name nor the intent.
func (p prompt) toYAML(text string) (string, error) {
	var parsed answer
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields() // otherwise a step with a misnamed condition would run unconditionally
	if err := decoder.Decode(&parsed); err != nil {
		return "", fmt.Errorf("the answer is not JSON of the form that was described: %w", err)
	}
	spec := skill.Spec{Name: compiled.LearnedName(p.intent), Intent: p.intent, Needs: map[string]skill.NeedSpec{}}
	for _, need := range parsed.Needs {
		spec.Needs[need.Slot] = skill.NeedSpec{Candidates: need.Candidates}
	}
	for _, step := range parsed.Steps {
		// The schema requires every argument, so the model leaves one out by giving an empty expression.
		maps.DeleteFunc(step.Args, func(_, expression string) bool { return expression == "" })
		spec.Steps = append(spec.Steps, skill.StepSpec{
			ID:      step.ID,
			When:    step.When,
			Tool:    step.Tool,
			Args:    step.Args,
			Reply:   step.Reply,
			Confirm: step.Confirm,
			Note:    step.Note,
			Require: step.Require,
		})
	}
	written, err := yaml.MarshalWithOptions(spec, yaml.IndentSequence(true))
	if len(text) > limit.SkillBytes || len(written) > limit.SkillBytes {
		return "", fmt.Errorf("the skill is over %d KiB", limit.SkillBytes>>10)
	}
	return string(written), err
}
