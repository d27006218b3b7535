package planner

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// An answer is a skill in the part of the language that a strict JSON schema can describe.
type answer struct {
	Needs []struct{ Slot, Candidates string }
	Steps []struct {
		Tool, ID, When, Require, Note string
		Args, Reply, Confirm          map[string]string
	}
}

// toYAML writes an answer as an operator would have. The model chooses neither the name nor the intent.
func (b brief) toYAML(text string) (string, error) {
	var a answer
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields() // or a misnamed condition would silently be none
	if err := decoder.Decode(&a); err != nil {
		return "", fmt.Errorf("the answer is not JSON of the form that was described: %w", err)
	}
	spec := skill.Spec{Name: compiled.LearnedName(b.intent), Intent: b.intent, Needs: map[string]skill.NeedSpec{}}
	for _, n := range a.Needs {
		spec.Needs[n.Slot] = skill.NeedSpec{Candidates: n.Candidates}
	}
	for _, s := range a.Steps {
		maps.DeleteFunc(s.Args, func(_, expression string) bool { return expression == "" })
		spec.Steps = append(spec.Steps, skill.StepSpec{
			ID: s.ID, When: s.When, Tool: s.Tool, Args: s.Args, Reply: s.Reply, Confirm: s.Confirm, Note: s.Note, Require: s.Require,
		})
	}
	written, err := yaml.MarshalWithOptions(spec, yaml.IndentSequence(true))
	if len(text) > limit.SkillBytes || len(written) > limit.SkillBytes {
		return "", fmt.Errorf("the skill is over %d KiB", limit.SkillBytes>>10)
	}
	return string(written), err
}

// schema describes an answer with the tenant's own tools and slots.
func (b brief) schema() object {
	text := object{{"type", "string"}}
	texts := func(names []string) (fields object) {
		for _, name := range names {
			fields = append(fields, member{name, text})
		}
		return record(fields)
	}
	steps := []object{
		record(object{{"tool", oneOf(tool.SendReply.Name)}, {"when", text}, {"reply", texts(b.languages())}}),
		record(object{{"tool", oneOf(tool.AddNote.Name)}, {"when", text}, {"note", text}}),
		record(object{{"confirm", texts(b.languages())}}),
	}
	candidates := []string{""}
	for _, t := range b.tools() {
		args := texts(slices.Sorted(maps.Keys(t.Params)))
		steps = append(steps, record(object{{"tool", oneOf(t.Name)}, {"id", text}, {"args", args}, {"when", text}, {"require", text}}))
		if skill.ListsCandidates(t) {
			candidates = append(candidates, t.Name)
		}
	}
	var fields object
	if slots := slices.Sorted(maps.Keys(b.tenant.Vocabulary.Slots)); len(slots) > 0 {
		fields = object{{"needs", listOf(len(slots), record(object{{"slot", oneOf(slots...)}, {"candidates", oneOf(candidates...)}}))}}
	}
	return record(append(fields, member{"steps", listOf(mostSteps, object{{"anyOf", steps}})}))
}

func oneOf(names ...string) object { return object{{"type", "string"}, {"enum", names}} }

// mostSteps is well below the language's limit, since a small model may repeat a step until it is stopped.
const mostSteps = 10

func listOf(most int, item object) object {
	return object{{"type", "array"}, {"maxItems", most}, {"items", item}}
}

// record requires every field, as strict mode demands.
func record(fields object) object {
	names := []string{}
	for _, f := range fields {
		names = append(names, f.name)
	}
	return object{{"type", "object"}, {"properties", fields}, {"required", names}, {"additionalProperties", false}}
}

// An object keeps its order in JSON, because a model writes fields in the schema's order and must name a tool before its arguments.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	pairs := make([]string, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		pairs[i] = fmt.Sprintf("%q:%s", m.name, value)
	}
	return []byte("{" + strings.Join(pairs, ",") + "}"), nil
}
