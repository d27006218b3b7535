package settings

import (
	"cmp"
	"time"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// An Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	URL    string     `yaml:"url"`
	Model  string     `yaml:"model"`
	APIKey secret.Ref `yaml:"api_key"`
}

func (e *Endpoint) check(at yamlfile.Node) {
	CheckURL(at.Key("url"), e.URL)
	if e.APIKey != "" {
		at.Key("api_key").Check(e.APIKey.Check())
	}
}

// Key resolves the endpoint's key, which is empty if it has none.
func (e *Endpoint) Key(dir string) (string, error) {
	if e.APIKey == "" {
		return "", nil
	}
	return e.APIKey.Resolve(dir)
}

// Planner is a chat model, and how long it may take.
type Planner struct {
	Endpoint `yaml:",inline"`
	// Timeout bounds one request. The default is 2m.
	Timeout string `yaml:"timeout"`
	// RequestTimeout is Timeout, parsed.
	RequestTimeout time.Duration `yaml:"-"`
	// Parameters go into each request, over the defaults of temperature 0 and max_completion_tokens 4096. Null removes one.
	Parameters map[string]any `yaml:"parameters"`
}

func (p *Planner) check(at yamlfile.Node) {
	p.Endpoint.check(at)
	if p.Model == "" {
		at.Key("model").Errorf("name the `model` to ask")
	}
	p.RequestTimeout = at.Key("timeout").Duration(cmp.Or(p.Timeout, "2m"))
}
