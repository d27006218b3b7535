package compiler

import (
	"maps"
	"strings"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/understand/slot"
)

// intents reads intents.yaml into the tenant, and returns the names in it.
func (l loader) intents(t *compiled.Tenant) map[string]bool {
	file := t.Path() + "/intents.yaml"
	clean := l.Problems.File(file).Watch()
	at := l.Document(file)
	if at.Decode(&t.Intents) && clean() && len(t.Intents) == 0 {
		at.Errorf("a tenant needs this file, with about ten `examples` under the name of each intent")
	}
	names := map[string]bool{}
	for name, spec := range yamlfile.Sorted(t.Intents) {
		names[name] = at.Key(name).CheckName("intent", name)
		if len(spec.Examples) == 0 {
			at.Key(name).Errorf("give %s about ten `examples`", name)
		}
		for i, text := range spec.Examples {
			if strings.TrimSpace(text) == "" {
				at.Key(name).Key("examples").Index(i).Errorf("this example is empty")
			}
		}
	}
	return names
}

// slotSpec is one entry of slots.yaml.
type slotSpec struct {
	value.SlotSpec `yaml:",inline"`
	Ask            skill.Texts `yaml:"ask"`
}

// slots reads each folder's slots.yaml into the tenant, and returns them as skills see them and as they were written.
func (l loader) slots(folders []string, t *compiled.Tenant) (map[string]skill.Slot, map[string]slotSpec) {
	slots := map[string]skill.Slot{}
	all := map[string]slotSpec{}
	t.Slots = map[string]value.SlotSpec{}
	for _, folder := range folders {
		var specs map[string]slotSpec
		file := l.Document(folder + "/slots.yaml")
		file.Decode(&specs)
		maps.Copy(all, specs)
		for name, spec := range specs {
			at := file.Key(name)
			at.CheckName("slot", name)
			t.Slots[name] = spec.SlotSpec
			_, err := slot.Compile(spec.SlotSpec)
			at.Check(err)
			for language := range spec.Ask {
				at.Key("ask").Key(language).Check(locale.CheckLanguage(language))
			}
			slots[name] = skill.Slot{Type: spec.ValueType(), Ask: spec.Ask}
		}
	}
	return slots, all
}
