package planner

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
)

// maxSteps is well below the skill language's limit, since a small model may repeat a step until it is stopped.
const maxSteps = 10

var anyString = object{{"type", "string"}}

// schema returns the JSON schema of an answer, with the tenant's own tools and slots.
func (p prompt) schema() object {
	var fields object
	if slots := slices.Sorted(maps.Keys(p.tenant.Vocabulary.Slots)); len(slots) > 0 {
		need := strictObject(object{{"slot", oneOf(slots...)}, {"candidates", oneOf(p.candidateTools()...)}})
		fields = append(fields, member{"needs", listOf(len(slots), need)})
	}
	fields = append(fields, member{"steps", listOf(maxSteps, object{{"anyOf", p.stepSchemas()}})})
	return strictObject(fields)
}

// stepSchemas returns a schema for each form of step: a reply, a note, a confirmation, and a call of each tool.
func (p prompt) stepSchemas() []object {
	byLanguage := stringFields(p.languages())
	steps := []object{
		strictObject(object{{"tool", oneOf(tool.SendReply.Name)}, {"when", anyString}, {"reply", byLanguage}}),
		strictObject(object{{"tool", oneOf(tool.AddNote.Name)}, {"when", anyString}, {"note", anyString}}),
		strictObject(object{{"confirm", byLanguage}}),
	}
	for _, t := range p.tools() {
		steps = append(steps, strictObject(object{
			{"tool", oneOf(t.Name)},
			{"id", anyString},
			{"args", stringFields(slices.Sorted(maps.Keys(t.Params)))},
			{"when", anyString},
			{"require", anyString},
		}))
	}
	return steps
}

// candidateTools returns the names of the tools that can list the candidates for a slot, after "" for none.
func (p prompt) candidateTools() []string {
	names := []string{""}
	for _, t := range p.tools() {
		if skill.ListsCandidates(t) {
			names = append(names, t.Name)
		}
	}
	return names
}

func oneOf(names ...string) object { return object{{"type", "string"}, {"enum", names}} }

func listOf(maxItems int, item object) object {
	return object{{"type", "array"}, {"maxItems", maxItems}, {"items", item}}
}

// stringFields returns the schema of an object that has a string for each name.
func stringFields(names []string) object {
	var fields object
	for _, name := range names {
		fields = append(fields, member{name, anyString})
	}
	return strictObject(fields)
}

// strictObject returns the schema of an object that has all of these fields and no other, as OpenAI's strict mode demands.
func strictObject(fields object) object {
	names := []string{}
	for _, field := range fields {
		names = append(names, field.name)
	}
	return object{{"type", "object"}, {"properties", fields}, {"required", names}, {"additionalProperties", false}}
}

// An object is a JSON object that keeps its members in order, because a model writes fields in the schema's order
// and must name a tool before its arguments.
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
