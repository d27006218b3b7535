package skill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
)

// A confirmation is a compiled `confirm` step, against which each later write is checked.
type confirmation struct {
	at   yamlfile.Node
	when *expr.Expr
	text templates
}

func (c *compiler) compileConfirm(at yamlfile.Node, spec StepSpec, s *step) {
	if slices.ContainsFunc(at.Keys(), func(key string) bool { return key != "confirm" && key != "when" && key != "id" }) {
		at.Errorf("`confirm` is a step of its own, which takes only `when`")
	}
	if c.mayHaveWritten || c.confirm != nil {
		at.Errorf("a skill has one `confirm`, before its first write")
	}
	c.use(tool.SendReply)
	s.confirms = true
	s.text = c.compileTexts(at.Key("confirm"), spec.Confirm)
	for language, template := range s.text {
		if template.HasExpressionWith(expr.Untrusted | expr.Shared) {
			at.Key("confirm").Key(language).Errorf("a confirmation can read back the customer's own words, and these may be another's")
		}
	}
	c.confirm = &confirmation{at: at.Key("confirm"), when: s.when, text: s.text}
}

// checkConsent checks that a write which changes a record is stated by the confirmation, or else waits for a supervisor.
// In a folder of format 1, a write that is neither is only listed in Skill.Unasked.
func (c *compiler) checkConsent(at yamlfile.Node, s *step) {
	if !s.tool.NeedsConsent() {
		return
	}
	where, problem := c.consentProblem(at, s)
	if problem == "" {
		return
	}
	switch {
	case !c.FirstFormat:
		where.Errorf("%s", problem)
	case s.tool.Risk < tool.High && !slices.Contains(c.skill.UnconfirmedWrites, s.tool):
		c.skill.UnconfirmedWrites = append(c.skill.UnconfirmedWrites, s.tool)
	}
}

// consentProblem says where and why a write is not properly confirmed. The problem is empty if it is, or needn't be.
func (c *compiler) consentProblem(at yamlfile.Node, s *step) (where yamlfile.Node, problem string) {
	needsApproval := s.tool.Risk >= tool.High
	switch {
	case c.confirm == nil && needsApproval:
		return at, ""
	case c.confirm == nil:
		return at, fmt.Sprintf("%s changes a record, so the customer must say yes first: add a `confirm` step that states the change "+
			"before the first write, or declare the tool `unasked: true` if it is harmless", s.tool.Name)
	case c.confirm.when != nil && !c.confirm.when.Same(s.when) && !needsApproval:
		return at, fmt.Sprintf("%s could run when `confirm` is skipped; give both the same `when`, or remove that of `confirm`", s.tool.Name)
	}
	for name, arg := range yamlfile.Sorted(s.args) {
		if arg.Taint.Has(expr.AfterWrite) {
			return at.Key("args").Key(name), fmt.Sprintf("`%s` depends on an earlier write, so the customer couldn't confirm it; "+
				"take it from a read", arg)
		}
	}
	for language, template := range yamlfile.Sorted(c.confirm.text) {
		if missing := notShown(template, s.args); len(missing) > 0 {
			return c.confirm.at.Key(language), fmt.Sprintf("a confirmation must show what %s will be given; add %s",
				s.tool.Name, strings.Join(missing, " and "))
		}
		if template.IsFixed() {
			return c.confirm.at.Key(language), fmt.Sprintf("a confirmation must show what %s will change; it takes no arguments, "+
				"so read the record first and show one of its fields", s.tool.Name)
		}
	}
	return at, ""
}

// notShown returns the arguments that a text must show and doesn't, each as it would be written there.
// A fixed word such as 'customer' may be left out, unless the text would then show no argument at all.
func notShown(text *expr.Template, args map[string]*expr.Expr) []string {
	var missingValues, missingWords []string
	for _, arg := range yamlfile.Sorted(args) {
		if text.Shows(arg) {
			continue
		}
		placeholder := "{{ " + arg.String() + " }}"
		if arg.IsFixedWord() {
			missingWords = append(missingWords, placeholder)
		} else {
			missingValues = append(missingValues, placeholder)
		}
	}
	if len(missingWords) == len(args) {
		return missingWords
	}
	return missingValues
}
