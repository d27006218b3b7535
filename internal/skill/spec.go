package skill

import (
	"errors"
)

// A Spec is a skill as the operator writes it.
type Spec struct {
	Name        string              `yaml:"name"`
	Description string              `yaml:"description" json:"-"`
	Intent      string              `yaml:"intent"`
	Needs       map[string]NeedSpec `yaml:"needs"`
	Steps       []StepSpec          `yaml:"steps"`
}

// A NeedSpec says how to fill a slot for which the customer gave no value.
type NeedSpec struct {
	// Candidates names a tool that lists the customer's own values. One is used; several are offered.
	Candidates string `yaml:"candidates"`
	// Optional lets the skill run without a value: the slot is then absent or, if it holds many, empty.
	Optional bool `yaml:"optional" json:",omitempty"`
}

// A StepSpec is one step. Without a tool, it only checks its requirement.
type StepSpec struct {
	ID      string            `yaml:"id"`
	When    string            `yaml:"when"`
	Tool    string            `yaml:"tool"`
	Args    map[string]string `yaml:"args"`
	Reply   Texts             `yaml:"reply"`
	Ask     Texts             `yaml:"ask"`
	Note    string            `yaml:"note"`
	Require string            `yaml:"require"`
	Else    *ElseSpec         `yaml:"else"`
}

// Texts holds one template for each language.
type Texts map[string]string

// An ElseSpec says how the skill ends when a requirement isn't met. The default is to escalate.
type ElseSpec struct {
	Reply    Texts `yaml:"reply"`
	Ask      Texts `yaml:"ask"`
	Escalate *struct {
		Team     string `yaml:"team"`
		Priority string `yaml:"priority"`
	} `yaml:"escalate"`
}

// UnmarshalYAML also accepts the bare word `escalate`.
func (e *ElseSpec) UnmarshalYAML(decode func(any) error) error {
	var word string
	if decode(&word) != nil {
		type mapping ElseSpec
		return decode((*mapping)(e))
	}
	if word != "escalate" {
		return errors.New("`else` is the word escalate, or holds one of reply, ask and escalate")
	}
	return nil
}
