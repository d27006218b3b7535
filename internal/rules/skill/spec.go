package skill

import (
	"errors"
)

// A Spec is a skill as the operator writes it. Its Go fields are part of the skill's version: see yamlfile.Version.
type Spec struct {
	Name        string              `yaml:"name"`
	Description string              `yaml:"description,omitempty" json:"-"`
	Intent      string              `yaml:"intent"`
	Needs       map[string]NeedSpec `yaml:"needs,omitempty"`
	Steps       []StepSpec          `yaml:"steps"`
}

// A NeedSpec says how to fill a slot for which the customer gave no value.
type NeedSpec struct {
	// Candidates names a tool that lists the customer's own values. One is used; several are offered.
	Candidates string `yaml:"candidates,omitempty"`
	// Optional lets the skill run without a value: the slot is then absent or, if it holds many, empty.
	Optional bool `yaml:"optional,omitempty" json:",omitempty"`
}

// A StepSpec is one step. Without a tool, it checks its requirement, or has the customer confirm.
type StepSpec struct {
	ID      string            `yaml:"id,omitempty"`
	When    string            `yaml:"when,omitempty"`
	Tool    string            `yaml:"tool,omitempty"`
	Args    map[string]string `yaml:"args,omitempty"`
	Reply   Texts             `yaml:"reply,omitempty"`
	Ask     Texts             `yaml:"ask,omitempty"`
	Confirm Texts             `yaml:"confirm,omitempty" json:",omitempty"`
	Note    string            `yaml:"note,omitempty"`
	Require string            `yaml:"require,omitempty"`
	Else    *ElseSpec         `yaml:"else,omitempty"`
}

// Texts holds one template for each language.
type Texts map[string]string

// An ElseSpec says how the skill ends when a requirement isn't met. The default is to escalate.
type ElseSpec struct {
	Reply    Texts `yaml:"reply,omitempty"`
	Ask      Texts `yaml:"ask,omitempty"`
	Escalate *struct {
		Team     string `yaml:"team,omitempty"`
		Priority string `yaml:"priority,omitempty"`
	} `yaml:"escalate,omitempty"`
}

// UnmarshalYAML also accepts the bare word `escalate`.
func (e *ElseSpec) UnmarshalYAML(decode func(any) error) error {
	var word string
	if decode(&word) != nil {
		type mapping ElseSpec // has no UnmarshalYAML, so decode doesn't come back here
		return decode((*mapping)(e))
	}
	if word != "escalate" {
		return errors.New("`else` is the word escalate, or holds one of reply, ask and escalate")
	}
	return nil
}
