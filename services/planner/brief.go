package planner

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/llm"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
)

//go:embed instructions.txt
var instructions string

// A brief is all that the model is told. It is made of the operator's folder and a supervisor's description.
// An intent's examples stay out of it, since operators copy those from real tickets.
type brief struct {
	tenant              *compiled.Tenant
	intent, description string
	documents           string
	// digests names each document's text, by its path.
	digests map[string]string
}

func newBrief(c *compiled.Folder, t *compiled.Tenant, intent, description string) brief {
	b := brief{tenant: t, intent: intent, description: description, digests: map[string]string{}}
	folder := t.Path() + "/knowledge"
	index := knowledge.NewIndex(knowledge.Read(c.Dir, folder, &yamlfile.Problems{})) // which leaves out what the screen flags
	queries := append([]string{description, t.Intents[intent].Description}, t.Intents[intent].Examples...)
	for _, query := range queries {
		for _, hit := range index.Search(query, "") {
			section, path := "## "+hit.Title+"\n"+hit.Text+"\n", folder+"/"+hit.Source
			if !strings.Contains(b.documents, section) && len(b.documents)+len(section) <= limit.DocumentBytes {
				b.documents, b.digests[path] = b.documents+section, learned.DocumentDigest(c, path)
			}
		}
	}
	return b
}

// messages keeps whatever a tenant wrote out of the system prompt.
func (b brief) messages() []llm.Message {
	var text strings.Builder
	text.WriteString("# Tools\n")
	for _, t := range b.tools() {
		fmt.Fprintf(&text, "- %s(%s), risk %s", t.Name, describeFields(t.Params), t.Risk)
		if t.NeedsConsent() && t.Risk < tool.High {
			text.WriteString(", needs confirm")
		}
		if len(t.Returns) > 0 {
			fmt.Fprintf(&text, ", returns %s {%s}", map[bool]string{true: "a list of", false: "one"}[t.Many], describeFields(t.Returns))
		}
		text.WriteString(strings.TrimRight(". "+t.Description, " ") + "\n")
	}
	text.WriteString("\n# Slots\n")
	for name, slot := range yamlfile.Sorted(b.tenant.Vocabulary.Slots) {
		fmt.Fprintf(&text, "- %s: %s\n", name, slot.Type)
	}
	fmt.Fprintf(&text, "\n# Policy documents\n%s\n# Task\nWrite the skill for the intent %s, with replies in: %s.\n%s\n%s",
		b.documents, b.intent, strings.Join(b.languages(), ", "), b.tenant.Intents[b.intent].Description, b.description)
	return []llm.Message{{Role: llm.System, Text: instructions}, {Role: llm.User, Text: strings.TrimSpace(text.String())}}
}

// tools returns those that take `args` and that a skill may name.
func (b brief) tools() (usable []*tool.Tool) {
	for _, t := range yamlfile.Sorted(b.tenant.Tools) {
		if t.Risk != tool.Critical && t.Scope != tool.Lookup && t != tool.SendReply && t != tool.AddNote {
			usable = append(usable, t)
		}
	}
	return usable
}

func (b brief) languages() (all []string) {
	for _, l := range b.tenant.Locales {
		if !slices.Contains(all, l.Language()) {
			all = append(all, l.Language())
		}
	}
	return all
}

func describeFields(fields value.Fields) string {
	var all []string
	for name, field := range yamlfile.Sorted(fields) {
		all = append(all, name+": "+field.String())
	}
	return strings.Join(all, ", ")
}
