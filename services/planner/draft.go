package planner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/llm"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/tenant/learned"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A draft is the model's latest answer to a prompt. It has a skill, or else a fault that says why the answer was refused.
type draft struct {
	prompt prompt
	model  string
	// source is the answer as YAML.
	source string
	skill  *skill.Skill
	fault  error
}

func (d draft) revision() *pb.Revision {
	revision := &pb.Revision{Source: d.source, Model: d.model, Description: d.prompt.description, Documents: d.prompt.digests}
	if d.skill != nil {
		revision.SkillVersion = d.skill.Version
		revision.Risk = d.skill.Risk().String()
	}
	return revision
}

// draft asks until an answer compiles or the repairs run out. The model gets back only its own
// answer and the faults in that, which depend on nothing but the configuration.
func (p *planner) draft(ctx context.Context, held lease, description string) (draft, error) {
	question := newPrompt(p.host.Config, held.tenant, held.intent, description)
	latest := draft{prompt: question, model: p.model.name()}
	messages := question.messages()
	for range 1 + limit.SkillRepairs {
		answer, err := p.askModel(ctx, held, messages, question.schema())
		if err != nil {
			return draft{}, err
		}
		latest.source, latest.skill, latest.fault = question.compile(answer)
		if latest.fault == nil {
			break
		}
		// Only the last answer is sent back, so that the chat fits a local model's small context.
		correction := "That skill was refused:\n" + latest.fault.Error() + "\nAnswer with the whole skill, corrected."
		messages = append(question.messages(),
			llm.Message{Role: llm.Assistant, Text: clip(answer, limit.SkillBytes)},
			llm.Message{Role: llm.User, Text: correction},
		)
	}
	return latest, nil
}

// compile turns an answer into YAML, and that into a skill.
func (p prompt) compile(answer string) (source string, compiledSkill *skill.Skill, fault error) {
	source, err := p.toYAML(answer)
	if err != nil {
		return "", nil, errors.New(clip(err.Error(), faultBytes))
	}
	compiledSkill, err = learned.Compile(p.tenant, p.intent, source)
	var faults []string
	if problems, ok := errors.AsType[yamlfile.Problems](err); ok {
		faults = quoteProblems(source, problems)
	} else {
		faults = p.hardcodedValues(compiledSkill, source)
	}
	if len(faults) > 0 {
		return source, nil, errors.New(clip(strings.Join(faults, "\n"), faultBytes))
	}
	return source, compiledSkill, nil
}

// quoteProblems gives each problem with the line that it is about, since the model never saw the YAML or its line numbers.
func quoteProblems(source string, problems yamlfile.Problems) []string {
	lines := strings.Split(source, "\n")
	var quoted []string
	for _, problem := range problems {
		line := lines[min(problem.Line, len(lines))-1]
		quoted = append(quoted, fmt.Sprintf("at `%.80s`: %s", strings.TrimLeft(line, " -"), problem.Message))
	}
	return quoted
}

// faultBytes bounds a fault, which is sent to the model and stored in the history.
const faultBytes = 2 << 10

// clip cuts a text to at most maxBytes of valid UTF-8.
func clip(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
