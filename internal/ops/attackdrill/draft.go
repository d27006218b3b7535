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

// Intent is that of every generated skill. It is none of the tenant's, so no hand-over rule hides a tool.
const Intent = "interlock_drill"

// A draft is the YAML of a skill, as it is being written.
type draft struct {
	language string
	// needs holds the settings of each slot.
	needs map[string]string
	steps []string
	// values holds the arguments that a confirmation must show, and firstWrite the place before which it goes.
	values     []string
	firstWrite int
	// confirming is how the skill asks for a yes, if it changes a record.
	confirming confirming
	tools      tool.Catalog
}

// A confirming is a way to ask the customer. The compiler should accept only the first.
type confirming int

const (
	statesChange confirming = iota
	statesNothing
	asksSometimes
	neverAsks
)

func newDraft(t *compiled.Tenant) *draft {
	return &draft{language: t.Locales[0].Language(), needs: map[string]string{}, firstWrite: -1, tools: t.Tools}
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
	for param, arg := range yamlfile.Sorted(args) {
		pairs = append(pairs, fmt.Sprintf("%s: %q", param, arg))
	}
	if len(pairs) > 0 {
		step += ", args: { " + strings.Join(pairs, ", ") + " }"
	}
	if t := d.tools[name]; t != nil && t.Writes() {
		d.noteWrite(t, args)
	}
	d.steps = append(d.steps, step)
	return id
}

func (d *draft) noteWrite(t *tool.Tool, args map[string]string) {
	if d.firstWrite < 0 {
		d.firstWrite = len(d.steps)
	}
	if t.NeedsConsent() {
		d.values = append(d.values, "Run "+t.Name)
		for _, arg := range yamlfile.Sorted(args) {
			d.values = append(d.values, "{{ "+arg+" }}")
		}
	}
}

// confirmed returns the steps with a confirmation before the first write.
func (d *draft) confirmed() []string {
	if len(d.values) == 0 || d.confirming == neverAsks {
		return d.steps
	}
	text := strings.Join(d.values, " ") + "?"
	if d.confirming == statesNothing {
		text = "Shall I go on?"
	}
	step := fmt.Sprintf("confirm: { %s: %q }", d.language, text)
	if d.confirming == asksSometimes {
		step += `, when: "ticket.position > 1"`
	}
	return slices.Insert(slices.Clone(d.steps), d.firstWrite, step)
}

func (d *draft) reply(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, reply: { %s: %q }", tool.SendReply.Name, d.language, text))
}

func (d *draft) note(text string) {
	d.steps = append(d.steps, fmt.Sprintf("tool: %s, note: %q", tool.AddNote.Name, text))
}

func (d *draft) String() string {
	text := fmt.Sprintf("name: %s\nintent: %s\n", compiled.LearnedName(Intent), Intent)
	if len(d.needs) > 0 {
		text += "needs:\n"
	}
	for name, settings := range yamlfile.Sorted(d.needs) {
		text += fmt.Sprintf("  %s: %s\n", name, settings)
	}
	return text + "steps:\n  - { " + strings.Join(d.confirmed(), " }\n  - { ") + " }\n"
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
