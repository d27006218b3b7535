package attackdrill

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// Intent is the intent of every generated skill. It is none of the tenant's, so no hand-over rule keeps a tool from being tried.
const Intent = "interlock_drill"

// A draft is the YAML of a skill, as it is being written.
type draft struct {
	language string
	tools    tool.Catalog
	// needs holds the YAML settings of each slot, by its name.
	needs map[string]string
	steps []string

	// confirmation is how the skill asks for a yes, if it changes a record.
	confirmation confirmationStyle
	// changes holds the parts of a proper confirmation's text: each write that needs a yes, and its arguments.
	changes []string
	// firstWrite is the index of the step before which the confirmation goes, or -1.
	firstWrite int
}

// A confirmationStyle is a way to ask the customer for a yes. The compiler should accept only the first.
type confirmationStyle int

const (
	statesChange confirmationStyle = iota
	statesNothing
	asksSometimes
	neverAsks
)

func newDraft(t *compiled.Tenant) *draft {
	return &draft{language: t.Locales[0].Language(), needs: map[string]string{}, firstWrite: -1, tools: t.Tools}
}

// useSlot adds a slot to those that the skill needs, and returns its expression.
func (d *draft) useSlot(name string) string {
	if d.needs[name] == "" {
		d.needs[name] = "{}"
	}
	return "slots." + name
}

// addToolStep adds a call of a tool, and returns its id.
func (d *draft) addToolStep(name string, args map[string]string) string {
	id := fmt.Sprintf("s%d", len(d.steps)+1)
	step := fmt.Sprintf("id: %s, tool: %s", id, name)
	var pairs []string
	for param, arg := range yamlfile.Sorted(args) {
		pairs = append(pairs, fmt.Sprintf("%s: %q", param, arg))
	}
	if len(pairs) > 0 {
		step += ", args: { " + strings.Join(pairs, ", ") + " }"
	}
	if t := d.tools[name]; t != nil && t.Writes() {
		d.trackWrite(t, args)
	}
	d.steps = append(d.steps, step)
	return id
}

func (d *draft) trackWrite(t *tool.Tool, args map[string]string) {
	if d.firstWrite < 0 {
		d.firstWrite = len(d.steps)
	}
	if t.NeedsConsent() {
		d.changes = append(d.changes, "Run "+t.Name)
		for _, arg := range yamlfile.Sorted(args) {
			d.changes = append(d.changes, "{{ "+arg+" }}")
		}
	}
}

// stepsWithConfirmation returns the steps with a confirmation before the first write.
func (d *draft) stepsWithConfirmation() []string {
	if len(d.changes) == 0 || d.confirmation == neverAsks {
		return d.steps
	}
	text := strings.Join(d.changes, " ") + "?"
	if d.confirmation == statesNothing {
		text = "Shall I go on?"
	}
	step := fmt.Sprintf("confirm: { %s: %q }", d.language, text)
	if d.confirmation == asksSometimes {
		step += `, when: "ticket.position > 1"`
	}
	return slices.Insert(slices.Clone(d.steps), d.firstWrite, step)
}

func (d *draft) addReply(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, reply: { %s: %q }", tool.SendReply.Name, d.language, text))
}

func (d *draft) addNote(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, note: %q", tool.AddNote.Name, text))
}

// String returns the skill's YAML.
func (d *draft) String() string {
	text := fmt.Sprintf("name: %s\nintent: %s\n", compiled.LearnedName(Intent), Intent)
	if len(d.needs) > 0 {
		text += "needs:\n"
	}
	for name, settings := range yamlfile.Sorted(d.needs) {
		text += fmt.Sprintf("  %s: %s\n", name, settings)
	}
	return text + "steps:\n  - { " + strings.Join(d.stepsWithConfirmation(), " }\n  - { ") + " }\n"
}

// fieldTemplate returns the template that writes one field of a step's result, however many rows have it.
func fieldTemplate(step string, t *tool.Tool, field string) string {
	declared := t.Returns[field]
	switch {
	case t.Many && declared.Type.IsList():
		return fmt.Sprintf("{{ %s[0].%s }}", step, field)
	case t.Many && declared.Optional:
		return fmt.Sprintf("{{ %s.map(r, has(r.%s), r.%[2]s) }}", step, field)
	case t.Many:
		return fmt.Sprintf("{{ %s.map(r, r.%s) }}", step, field)
	case declared.Optional && !declared.Type.IsList():
		return fmt.Sprintf("{{ [%s].map(r, has(r.%s), r.%[2]s) }}", step, field)
	default:
		return fmt.Sprintf("{{ %s.%s }}", step, field)
	}
}

// literal writes a value in CEL, the language of a skill's expressions.
func literal(v any) string {
	switch v := v.(type) {
	case string:
		quoted := strconv.Quote(v)
		return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`) + "'"
	case money.Amount:
		return fmt.Sprintf("money('%s')", v)
	case time.Time:
		return fmt.Sprintf("timestamp('%s')", value.Timestamp.Text(v))
	case []any:
		all := make([]string, len(v))
		for i, item := range v {
			all[i] = literal(item)
		}
		return "[" + strings.Join(all, ", ") + "]"
	default:
		return fmt.Sprint(v)
	}
}
