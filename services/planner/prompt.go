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

// A prompt is all that the model is told. It is made of the operator's folder and a supervisor's description.
// An intent's examples stay out of it, since operators copy those from real tickets.
type prompt struct {
	tenant              *compiled.Tenant
	intent, description string
	// documents is the text of the knowledge sections that bear on the intent.
	documents string
	// digests holds a digest of each document that those came from, by its path, so that a later edit of one is noticed.
	digests map[string]string
}

func newPrompt(folder *compiled.Folder, tenant *compiled.Tenant, intent, description string) prompt {
	built := prompt{tenant: tenant, intent: intent, description: description, digests: map[string]string{}}
	knowledgeDir := tenant.Path() + "/knowledge"
	// Read leaves out any document that the injection screen flags.
	index := knowledge.NewIndex(knowledge.Read(folder.Dir, knowledgeDir, &yamlfile.Problems{}))
	declared := tenant.Intents[intent]
	for _, query := range append([]string{description, declared.Description}, declared.Examples...) {
		for _, hit := range index.Search(query, "") {
			section := "## " + hit.Title + "\n" + hit.Text + "\n"
			if strings.Contains(built.documents, section) || len(built.documents)+len(section) > limit.PromptDocumentBytes {
				continue
			}
			built.documents += section
			path := knowledgeDir + "/" + hit.Source
			built.digests[path] = learned.DocumentDigest(folder, path)
		}
	}
	return built
}

// messages returns the start of the chat. Whatever a tenant wrote stays out of the system prompt.
func (p prompt) messages() []llm.Message {
	var text strings.Builder
	text.WriteString("# Tools\n")
	for _, t := range p.tools() {
		text.WriteString("- " + describeTool(t) + "\n")
	}
	text.WriteString("\n# Slots\n")
	for name, slot := range yamlfile.Sorted(p.tenant.Vocabulary.Slots) {
		fmt.Fprintf(&text, "- %s: %s\n", name, slot.Type)
	}
	fmt.Fprintf(&text, "\n# Policy documents\n%s\n# Task\nWrite the skill for the intent %s, with replies in: %s.\n%s\n%s",
		p.documents, p.intent, strings.Join(p.languages(), ", "), p.tenant.Intents[p.intent].Description, p.description)
	return []llm.Message{
		{Role: llm.System, Text: instructions},
		{Role: llm.User, Text: strings.TrimSpace(text.String())},
	}
}

// tools returns the tools that a skill may name and that take `args`. Replies and notes have their own form of step.
func (p prompt) tools() (usable []*tool.Tool) {
	for _, t := range yamlfile.Sorted(p.tenant.Tools) {
		allowed := t.Risk != tool.Critical && t.Scope != tool.Lookup
		takesArgs := t != tool.SendReply && t != tool.AddNote
		if allowed && takesArgs {
			usable = append(usable, t)
		}
	}
	return usable
}

func (p prompt) languages() (all []string) {
	for _, locale := range p.tenant.Locales {
		if !slices.Contains(all, locale.Language()) {
			all = append(all, locale.Language())
		}
	}
	return all
}

func describeTool(t *tool.Tool) string {
	text := fmt.Sprintf("%s(%s), risk %s", t.Name, describeFields(t.Params), t.Risk)
	if t.NeedsConsent() && t.Risk < tool.High {
		text += ", needs confirm"
	}
	if len(t.Returns) > 0 {
		howMany := "one"
		if t.Many {
			howMany = "a list of"
		}
		text += fmt.Sprintf(", returns %s {%s}", howMany, describeFields(t.Returns))
	}
	return text + strings.TrimRight(". "+t.Description, " ")
}

func describeFields(fields value.Fields) string {
	var all []string
	for name, field := range yamlfile.Sorted(fields) {
		all = append(all, name+": "+field.String())
	}
	return strings.Join(all, ", ")
}
