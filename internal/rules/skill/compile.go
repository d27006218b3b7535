package skill

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Vocabulary is what one tenant's skills may name.
type Vocabulary struct {
	Tools tool.Catalog
	Slots map[string]Slot
	// FirstFormat is for folders of format 1, whose Medium writes need no confirmation.
	FirstFormat bool
}

// A compiler holds what is known of one skill after the steps so far.
type compiler struct {
	Vocabulary
	skill   *Skill
	scope   expr.Scope
	stepIDs map[string]bool
	// mayHaveWritten says whether the steps so far may have written.
	mayHaveWritten bool
	// confirm is the skill's confirmation, once the steps so far have one.
	confirm *confirmation
}

// Compile checks the skill at a node. It returns nil after recording any problem there.
func Compile(at yamlfile.Node, vocabulary Vocabulary) *Skill {
	var spec Spec
	clean := at.Watch()
	if !at.Decode(&spec) {
		return nil
	}
	at.Key("name").CheckName("skill name", spec.Name)
	if len(spec.Steps) == 0 || len(spec.Steps) > limit.SkillSteps {
		at.Key("steps").Errorf("a skill has from 1 to %d steps", limit.SkillSteps)
		return nil
	}
	c := compiler{
		Vocabulary: vocabulary,
		skill:      &Skill{Name: spec.Name, Intent: spec.Intent, FirstFormat: vocabulary.FirstFormat, At: at},
		scope:      TicketScope(),
		stepIDs:    map[string]bool{},
	}
	c.compileNeeds(at.Key("needs"), spec.Needs)
	for i, stepSpec := range spec.Steps {
		if !clean() { // later steps would only repeat the mistake
			return nil
		}
		c.skill.steps = append(c.skill.steps, c.compileStep(at.Key("steps").Index(i), stepSpec, fmt.Sprintf("step_%d", i+1)))
	}
	if !clean() {
		return nil
	}
	c.skill.Version = c.version(spec)
	return c.skill
}

// version returns a digest of the skill with the tools and slots that it uses.
func (c *compiler) version(spec Spec) string {
	parts := []any{spec}
	for _, t := range c.skill.Tools {
		parts = append(parts, t.Version)
	}
	for _, n := range c.skill.needs {
		parts = append(parts, n.slot)
	}
	return yamlfile.Version(parts...)
}

// compileNeeds brings the needed slots into scope, as the untrusted record `slots`.
func (c *compiler) compileNeeds(at yamlfile.Node, specs map[string]NeedSpec) {
	fields := value.Fields{}
	for name, spec := range yamlfile.Sorted(specs) {
		slot, ok := c.Slots[name]
		if !ok {
			at.Key(name).Errorf("unknown slot %q; slots.yaml declares %s", name, yamlfile.Choices(c.Slots))
			continue
		}
		n := need{name: name, slot: slot, optional: spec.Optional}
		if spec.Candidates != "" && (spec.Optional || slot.Type.IsList()) {
			at.Key(name).Errorf("`candidates` fills a required slot that holds one value; remove it")
		} else if spec.Candidates != "" {
			n.candidates = c.candidatesTool(at.Key(name).Key("candidates"), spec.Candidates, slot)
		}
		fields[name] = value.Field{Type: slot.Type}
		c.skill.needs = append(c.skill.needs, n)
		c.use(tool.SendReply) // to ask for the slot
	}
	c.scope = c.scope.With("slots", expr.Variable{Fields: fields, Taint: expr.Untrusted})
}

// ListsCandidates reports whether a tool has the shape for `candidates`.
func ListsCandidates(t *tool.Tool) bool {
	listsOwnRecords := !t.Writes() && t.Many && t.Scope == tool.Customer && len(t.Params) == 0
	canBeShown := t.Returns["id"].Type != "" && !t.Returns["label"].Untrusted
	return listsOwnRecords && canBeShown
}

func (c *compiler) candidatesTool(at yamlfile.Node, name string, slot Slot) *tool.Tool {
	t := c.findTool(at, name)
	if t == nil {
		return nil
	}
	if !ListsCandidates(t) || t.Returns["id"] != (value.Field{Type: slot.Type}) {
		at.Errorf("candidates come from a low, customer-scoped tool with no params that returns `many: { id: %s }`, "+
			"and perhaps a trusted `label`", slot.Type)
	}
	return t
}

// findTool returns the named tool. If a skill may not call it, findTool records a problem and returns nil.
func (c *compiler) findTool(at yamlfile.Node, name string) *tool.Tool {
	switch t := c.Tools[name]; {
	case t == nil:
		at.Errorf("unknown tool %q, and an unknown tool is Critical; use one of %s", name, yamlfile.Choices(c.Tools))
	case t.Risk == tool.Critical:
		at.Errorf("%s is Critical and never runs; hand the case to a person with escalate_ticket", name)
	case t.Scope == tool.Lookup:
		at.Errorf("%s is a lookup, which could find any customer; use a customer-scoped tool", name)
	default:
		c.use(t)
		return t
	}
	return nil
}

// use adds a tool to the skill's list. The order of that list is part of the skill's version.
func (c *compiler) use(t *tool.Tool) {
	if !slices.Contains(c.skill.Tools, t) {
		c.skill.Tools = append(c.skill.Tools, t)
	}
}

func (c *compiler) compileStep(at yamlfile.Node, spec StepSpec, defaultID string) step {
	s := step{id: defaultID, when: c.scope.Condition(at.Key("when"), spec.When)}
	if spec.ID != "" {
		s.id = spec.ID
	}
	if at.Key("id").CheckName("step id", s.id) && (c.stepIDs[s.id] || c.scope.Has(s.id)) {
		at.Key("id").Errorf("the name %q is taken; choose another id", s.id)
	}
	c.stepIDs[s.id] = true

	switch {
	case spec.Confirm != nil:
		c.compileConfirm(at, spec, &s)
		return s
	case spec.Tool != "":
		s.tool = c.findTool(at.Key("tool"), spec.Tool)
		if s.tool == nil {
			return s
		}
		clean := at.Watch()
		c.compileCall(at, spec, &s)
		if clean() {
			c.checkConsent(at, &s)
		}
	case spec.Require == "" || spec.Args != nil || spec.Reply != nil || spec.Ask != nil || spec.Note != "":
		at.Errorf("a step needs a `tool`, unless all it does is `require` or `confirm`")
	}
	c.compileRequirement(at, spec, &s)
	return s
}

// compileRequirement compiles a step's `require` and `else`.
func (c *compiler) compileRequirement(at yamlfile.Node, spec StepSpec, s *step) {
	if !at.Key("require").Present() && spec.Else == nil {
		return
	}
	if c.mayHaveWritten {
		at.Errorf("a write can't be taken back: move this `require` or `else` to a step before the first write")
		return
	}
	s.require = c.scope.Condition(at.Key("require"), spec.Require)
	if spec.Else == nil {
		return
	}
	at = at.Key("else")
	switch e := spec.Else; {
	case e.Escalate != nil && (e.Reply != nil || e.Ask != nil):
		at.Errorf("`else` holds only one of reply, ask and escalate")
	case e.Escalate != nil:
		s.team, s.priority = e.Escalate.Team, e.Escalate.Priority
	case e.Reply != nil || e.Ask != nil:
		s.otherwise = &step{id: s.id + elseSuffix, tool: tool.SendReply}
		c.use(tool.SendReply)
		c.compileReply(at, e.Reply, e.Ask, s.otherwise)
	}
}
