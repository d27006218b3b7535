package skill

import (
	"strings"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// compileCall compiles what a step passes to its tool, and brings the result into scope.
func (c *compiler) compileCall(at yamlfile.Node, spec StepSpec, s *step) {
	hasReply := spec.Reply != nil || spec.Ask != nil
	hasNote := spec.Note != ""
	textFitsTool := hasReply == (s.tool == tool.SendReply) && hasNote == (s.tool == tool.AddNote)
	hasTextAndArgs := (hasReply || hasNote) && spec.Args != nil
	if !textFitsTool || hasTextAndArgs {
		at.Errorf("send_ticket_reply takes `reply` or `ask`, add_ticket_note takes `note`, and every other tool takes `args`")
		return
	}
	if c.mayHaveWritten && !s.tool.Writes() {
		at.Errorf("simulation can't show what %s would read after a write; move it before the first write", s.tool.Name)
	}
	if s.tool.Writes() {
		c.mayHaveWritten = true
	}

	var taint expr.Taint
	switch {
	case hasReply:
		c.compileReply(at, spec.Reply, spec.Ask, s)
	case hasNote:
		note, err := c.scope.Template(spec.Note)
		at.Key("note").Check(err)
		s.text = templates{anyLanguage: note}
	default:
		taint = c.compileArgs(at.Key("args"), spec.Args, s)
	}
	if len(s.tool.Returns) > 0 {
		c.declareResult(s, taint)
	}
}

// declareResult lets later steps use a step's result, under the step's id.
func (c *compiler) declareResult(s *step, argsTaint expr.Taint) {
	result := expr.Variable{Fields: s.tool.Returns, Many: s.tool.Many}
	if s.tool.Writes() {
		// A write may return what it was given, so it passes on its arguments' taint.
		// A read doesn't: its rows are the tenant's own records, whoever chose the key.
		result.Taint = argsTaint | expr.AfterWrite
	}
	if s.tool.Scope != tool.Customer && hasUntrusted(s.tool.Returns) {
		result.Taint |= expr.Shared
	}
	c.scope = c.scope.With(s.id, result)
}

func hasUntrusted(fields value.Fields) bool {
	for _, field := range fields {
		if field.Untrusted {
			return true
		}
	}
	return false
}

// compileArgs compiles a step's arguments, checks that each is trusted enough for its parameter, and returns all their taints.
func (c *compiler) compileArgs(at yamlfile.Node, specs map[string]string, s *step) (taint expr.Taint) {
	s.args = map[string]*expr.Expr{}
	for name, param := range s.tool.Params {
		if _, given := specs[name]; !given && !param.Optional {
			at.Errorf("%s needs the argument %s (%s)", s.tool.Name, name, param.Type)
		}
	}
	for name, text := range specs {
		param, ok := s.tool.Params[name]
		if !ok {
			at.Key(name).Errorf("%s has no parameter %q; it has %s", s.tool.Name, name, yamlfile.Choices(s.tool.Params))
			continue
		}
		arg, err := c.scope.Compile(text, param.Type)
		if !at.Key(name).Check(err) {
			continue
		}
		// A customer-scoped read finds only the customer's own records, so the customer may choose its key.
		keyOfOwnRecords := !s.tool.Writes() && s.tool.Scope == tool.Customer
		if arg.Taint.Has(expr.Untrusted) && !param.Untrusted && !keyOfOwnRecords {
			at.Key(name).Errorf("the customer can choose `%s`, and %s's parameter %s doesn't accept untrusted values; "+
				"take the value from a customer-scoped read", text, s.tool.Name, name)
		}
		if arg.Taint.Has(expr.AfterWrite) && s.tool.Risk == tool.High {
			at.Key(name).Errorf("`%s` depends on an earlier write, so a supervisor couldn't see its final value; "+
				"take it from a read", text)
		}
		s.args[name] = arg
		taint |= arg.Taint
	}
	return taint
}

func (c *compiler) compileReply(at yamlfile.Node, reply, ask Texts, s *step) {
	s.asks = ask != nil
	texts, key := reply, "reply"
	if s.asks {
		texts, key = ask, "ask"
	}
	if reply != nil && ask != nil {
		at.Key(key).Errorf("give either `reply` or `ask`, with a text for each language")
	}
	s.text = c.compileTexts(at.Key(key), texts)
	for language, template := range s.text {
		if template.Taint.Has(expr.Untrusted) {
			at.Key(key).Key(language).Errorf("a reply can't hold what a customer wrote or picked; use the fields of a record that was read")
		}
	}
}

// compileTexts compiles what a customer will read.
func (c *compiler) compileTexts(at yamlfile.Node, texts Texts) templates {
	if len(texts) == 0 {
		at.Errorf("give a text for each language")
	}
	compiled := templates{}
	for language, text := range texts {
		at := at.Key(language)
		if strings.TrimSpace(text) == "" {
			at.Errorf("this text is empty; write one, or remove the language")
		}
		template, err := c.scope.Template(text)
		if !at.Check(err) || !at.Check(locale.CheckLanguage(language)) {
			continue
		}
		compiled[language] = template
	}
	return compiled
}
