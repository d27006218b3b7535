package compiler

import (
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/understand/embedding"
	"github.com/interlock/interlock/internal/understand/extract"
	"github.com/interlock/interlock/internal/understand/intent"
)

// NewExtractor builds what reads a tenant's tickets. A compiled tenant holds only the declarations of its
// intents and slots, so that the services which decide and act have no means to interpret a customer's text.
func NewExtractor(c *compiled.Folder, t *compiled.Tenant) (*extract.Extractor, error) {
	model, err := IntentModel(c.Settings)
	if err != nil {
		return nil, err
	}
	return extract.New(extract.Options{Rules: &t.Rulebook, Slots: t.Slots, Examples: Examples(t), Model: model, Screen: c.Screen})
}

// IntentModel returns the options for the intent model that interlock.yaml chooses.
func IntentModel(s *settings.Settings) (intent.Options, error) {
	if s.Embeddings == nil {
		return intent.Options{}, nil
	}
	key, err := s.Embeddings.Key(s.Dir)
	if err != nil {
		return intent.Options{}, err
	}
	return intent.Options{Embedder: embedding.NewRemote(s.Embeddings.URL, s.Embeddings.Model, key)}, nil
}

// Examples returns all of a tenant's examples, in the order of their intents' names.
func Examples(t *compiled.Tenant) (examples []intent.Example) {
	for name, declared := range yamlfile.Sorted(t.Intents) {
		for _, text := range declared.Examples {
			examples = append(examples, intent.Example{Text: text, Intent: name})
		}
	}
	return examples
}
