package config

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/skill"
	"github.com/interlock/interlock/internal/source"
)

// Planner is a chat model, and how long it may take.
type Planner struct {
	Endpoint `yaml:",inline"`
	// Timeout bounds one request. The default is 2m.
	Timeout  string        `yaml:"timeout"`
	Patience time.Duration `yaml:"-"`
	// Parameters go into each request, over the defaults of temperature 0 and max_completion_tokens 4096. Null removes one.
	Parameters map[string]any `yaml:"parameters"`
}

func (p *Planner) check(at source.Node) {
	p.Endpoint.check(at)
	if p.Model == "" {
		at.Key("model").Errorf("name the `model` to ask")
	}
	p.Patience = at.Key("timeout").Duration(cmp.Or(p.Timeout, "2m"))
}

// Learning says how a tenant takes skills from the planner's model.
type Learning struct {
	// Activation is "person", the default, or "automatic" for skills without a High tool.
	Activation string `yaml:"activation"`
	// RequestsPerDay bounds the requests to the model in any 24 hours, repairs included. The default is 30.
	RequestsPerDay int `yaml:"requests_per_day"`
}

var defaultLearning = Learning{Activation: "person", RequestsPerDay: 30}

// Automatic reports whether Low and Medium skills activate themselves.
func (l Learning) Automatic() bool { return l.Activation == "automatic" }

func (l Learning) check(at source.Node) {
	if l.Activation != "person" && !l.Automatic() {
		at.Key("activation").Errorf("`activation` must be person or automatic")
	}
	if l.RequestsPerDay < 0 {
		at.Key("requests_per_day").Errorf("`requests_per_day` is 0 or more")
	}
}

const learnedPrefix = "learned_"

// LearnedName returns the name of every skill that is learned for an intent.
func LearnedName(intent string) string { return learnedPrefix + intent }

// IntentOfLearned is the inverse of LearnedName, and reports whether the tenant has that intent.
func (t *Tenant) IntentOfLearned(name string) (string, bool) {
	intent, learned := strings.CutPrefix(name, learnedPrefix)
	_, known := t.Intents[intent]
	return intent, learned && known
}

// Learnable reports whether an intent is one that no written skill answers. Those always come first.
func (t *Tenant) Learnable(name string) bool {
	_, known := t.Intents[name]
	return known && name != intent.Unknown && t.Active[name] == nil
}

// With returns a copy of the tenant in which one more skill is active.
func (t *Tenant) With(s *skill.Skill) *Tenant {
	with := *t
	with.Skills, with.Active = maps.Clone(t.Skills), maps.Clone(t.Active)
	with.Skills[s.Name], with.Active[s.Intent] = s, s
	return &with
}
