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

func (c *compiler) confirmation(at yamlfile.Node, spec StepSpec, s *step) {
	if slices.ContainsFunc(at.Keys(), func(key string) bool { return key != "confirm" && key != "when" && key != "id" }) {
		at.Errorf("`confirm` is a step of its own, which takes only `when`")
	}
	if c.wrote || c.confirm != nil {
		at.Errorf("a skill has one `confirm`, before its first write")
	}
	c.use(tool.SendReply)
	s.confirms, s.text = true, c.texts(at.Key("confirm"), spec.Confirm)
	for language, template := range s.text {
		if template.Quotes(expr.Untrusted | expr.Shared) {
			at.Key("confirm").Key(language).Errorf("a confirmation can read back the customer's own words, and these may be another's")
		}
	}
	c.confirm = &confirmation{at.Key("confirm"), s.when, s.text}
}

// consent checks that a write which changes a record is stated by the confirmation, or else waits for a supervisor.
func (c *compiler) consent(at yamlfile.Node, s *step) {
	if !s.tool.NeedsConsent() {
		return
	}
	where, problem := c.unstated(at, s)
	switch {
	case problem == "":
	case !c.AllowUnasked:
		where.Errorf("%s", problem)
	case s.tool.Risk < tool.High && !slices.Contains(c.skill.Unasked, s.tool):
		c.skill.Unasked = append(c.skill.Unasked, s.tool)
	}
}

// unstated says where and why a write is not properly confirmed. The problem is empty if it is, or needn't be.
func (c *compiler) unstated(at yamlfile.Node, s *step) (where yamlfile.Node, problem string) {
	approved := s.tool.Risk >= tool.High
	switch {
	case c.confirm == nil && approved:
		return at, ""
	case c.confirm == nil:
		return at, fmt.Sprintf("%s changes a record, so the customer must say yes first: add a `confirm` step that states the change "+
			"before the first write, or declare the tool `unasked: true` if it is harmless", s.tool.Name)
	case c.confirm.when != nil && !c.confirm.when.Same(s.when) && !approved:
		return at, fmt.Sprintf("%s could run when `confirm` is skipped; give both the same `when`, or remove that of `confirm`", s.tool.Name)
	}
	for name, arg := range yamlfile.Sorted(s.args) {
		if arg.Taint.Has(expr.AfterWrite) {
			return at.Key("args").Key(name), fmt.Sprintf("`%s` depends on an earlier write, so the customer couldn't confirm it; take it from a read", arg)
		}
	}
	for language, template := range yamlfile.Sorted(c.confirm.text) {
		if missing := notShown(template, s.args); len(missing) > 0 {
			return c.confirm.at.Key(language), fmt.Sprintf("a confirmation must show what %s will be given; add %s", s.tool.Name, strings.Join(missing, " and "))
		}
		if template.IsFixed() {
			return c.confirm.at.Key(language), fmt.Sprintf("a confirmation must show what %s will change; it takes no arguments, "+
				"so read the record first and show one of its fields", s.tool.Name)
		}
	}
	return at, ""
}

// notShown returns the arguments that a text leaves out. A fixed word such as 'customer' may be left out beside one that is shown.
func notShown(text *expr.Template, args map[string]*expr.Expr) []string {
	var values, words []string
	for _, arg := range yamlfile.Sorted(args) {
		switch hole := "{{ " + arg.String() + " }}"; {
		case text.Shows(arg):
		case arg.IsFixedWord():
			words = append(words, hole)
		default:
			values = append(values, hole)
		}
	}
	if len(words) == len(args) {
		return words
	}
	return values
}
