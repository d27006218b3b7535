package config

import (
	"cmp"
	"maps"
	"strings"

	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/locale"
	"github.com/interlock/interlock/internal/skill"
	"github.com/interlock/interlock/internal/slot"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/value"
)

// intents reads intents.yaml into the tenant's examples, and returns the names in it.
func (l *loader) intents(t *Tenant) map[string]bool {
	var specs map[string]struct {
		Description string   `yaml:"description"`
		Examples    []string `yaml:"examples"`
	}
	file := t.Folder() + "/intents.yaml"
	clean := l.problems.File(file).Watch()
	at := l.document(file)
	if at.Decode(&specs) && clean() && len(specs) == 0 {
		at.Errorf("a tenant needs this file, with about ten `examples` under the name of each intent")
	}
	names := map[string]bool{}
	t.Intents = map[string]string{}
	for name, spec := range source.Sorted(specs) {
		names[name], t.Intents[name] = at.Key(name).CheckName("intent", name), spec.Description
		if len(spec.Examples) == 0 {
			at.Key(name).Errorf("give %s about ten `examples`", name)
		}
		for i, text := range spec.Examples {
			if strings.TrimSpace(text) == "" {
				at.Key(name).Key("examples").Index(i).Errorf("this example is empty")
			}
			t.Examples = append(t.Examples, intent.Example{Text: text, Intent: name})
		}
	}
	return names
}

type slotSpec struct {
	slot.Spec `yaml:",inline"`
	Ask       skill.Texts `yaml:"ask"`
}

var slotTypes = map[string]value.Type{"date": value.Date, "money": value.Money}

func (s slotSpec) valueType() value.Type {
	if s.Many {
		return value.StringList
	}
	return cmp.Or(slotTypes[s.Type], value.String)
}

// slots reads each folder's slots.yaml into the tenant's finders, and returns what skills may know of them.
func (l *loader) slots(folders []string, t *Tenant) (map[string]skill.Slot, map[string]slotSpec) {
	slots, all := map[string]skill.Slot{}, map[string]slotSpec{}
	t.Slots = map[string]*slot.Finder{}
	for _, folder := range folders {
		var specs map[string]slotSpec
		file := l.document(folder + "/slots.yaml")
		file.Decode(&specs)
		maps.Copy(all, specs)
		for name, spec := range specs {
			at := file.Key(name)
			at.CheckName("slot", name)
			var err error
			t.Slots[name], err = slot.Compile(spec.Spec)
			at.Check(err)
			for language := range spec.Ask {
				at.Key("ask").Key(language).Check(locale.CheckLanguage(language))
			}
			slots[name] = skill.Slot{Type: spec.valueType(), Ask: spec.Ask}
		}
	}
	return slots, all
}
