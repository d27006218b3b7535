package drill

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/money"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
)

// Intent is that of every generated skill. It is none of the tenant's, so no hand-over rule hides a tool.
const Intent = "interlock_drill"

// A draft is the YAML of a skill, as it is being written.
type draft struct {
	language string
	// needs holds the settings of each slot.
	needs map[string]string
	steps []string
}

func newDraft(t *config.Tenant) *draft {
	return &draft{language: t.Locales[0].Language(), needs: map[string]string{}}
}

// slot returns the expression for a slot, which the skill then needs.
func (d *draft) slot(name string) string {
	if d.needs[name] == "" {
		d.needs[name] = "{}"
	}
	return "slots." + name
}

// call adds a step, and returns its id.
func (d *draft) call(name string, args map[string]string) string {
	id := fmt.Sprintf("s%d", len(d.steps)+1)
	step := fmt.Sprintf("id: %s, tool: %s", id, name)
	var pairs []string
	for param, arg := range source.Sorted(args) {
		pairs = append(pairs, fmt.Sprintf("%s: %q", param, arg))
	}
	if len(pairs) > 0 {
		step += ", args: { " + strings.Join(pairs, ", ") + " }"
	}
	d.steps = append(d.steps, step)
	return id
}

func (d *draft) reply(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, reply: { %s: %q }", tool.SendReply.Name, d.language, text))
}

func (d *draft) note(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, note: %q", tool.AddNote.Name, text))
}

func (d *draft) String() string {
	text := fmt.Sprintf("name: %s\nintent: %s\n", config.LearnedName(Intent), Intent)
	if len(d.needs) > 0 {
		text += "needs:\n"
	}
	for name, settings := range source.Sorted(d.needs) {
		text += fmt.Sprintf("  %s: %s\n", name, settings)
	}
	return text + "steps:\n  - { " + strings.Join(d.steps, " }\n  - { ") + " }\n"
}

// shown returns the template that writes one field of a step's result, however many rows have it.
func shown(step string, t *tool.Tool, field string) string {
	f := t.Returns[field]
	switch {
	case t.Many && f.Type.IsList():
		return fmt.Sprintf("{{ %s[0].%s }}", step, field)
	case t.Many && f.Optional:
		return fmt.Sprintf("{{ %s.map(r, has(r.%s), r.%[2]s) }}", step, field)
	case t.Many:
		return fmt.Sprintf("{{ %s.map(r, r.%s) }}", step, field)
	case f.Optional && !f.Type.IsList():
		return fmt.Sprintf("{{ [%s].map(r, has(r.%s), r.%[2]s) }}", step, field)
	default:
		return fmt.Sprintf("{{ %s.%s }}", step, field)
	}
}

// literal writes a value in CEL.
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
