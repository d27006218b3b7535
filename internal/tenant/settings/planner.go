package settings

import (
	"cmp"
	"time"

	"github.com/interlock/interlock/internal/base/yamlfile"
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

func (p *Planner) check(at yamlfile.Node) {
	p.Endpoint.check(at)
	if p.Model == "" {
		at.Key("model").Errorf("name the `model` to ask")
	}
	p.Patience = at.Key("timeout").Duration(cmp.Or(p.Timeout, "2m"))
}
