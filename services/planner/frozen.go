package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/understand/slot"
)

var link = regexp.MustCompile(`(?i)(https?://|www\.)[^\s"']*[\w/]|[\w.+-]+@[\w-]+(\.[\w-]+)+`)

// frozenValues finds what a skill spells out and only a record could know. A model may invent
// an order or an account, or copy one from a description, and would then use it for every customer.
func (b brief) frozenValues(s *skill.Skill, text string) (faults []string) {
	for t, literal := range s.Literals {
		if !slices.Contains(words(t.Description), literal) && literal != "" {
			faults = append(faults, fmt.Sprintf("%q is passed to %s, whose description doesn't offer it; take the value from a record", literal, t.Name))
		}
	}
	finders, err := slot.CompileAll(b.tenant.Slots)
	if err != nil {
		return append(faults, err.Error())
	}
	for name, finder := range yamlfile.Sorted(finders) {
		for _, id := range finder.Find(text, slot.Context{}) {
			if finder.FindsIDs() && !strings.Contains(b.documents, id) {
				faults = append(faults, fmt.Sprintf("%q looks like one customer's %s; take it from a record", id, name))
			}
		}
	}
	for _, address := range link.FindAllString(text, -1) {
		described := !strings.Contains(address, "@") && slices.Contains(link.FindAllString(b.description, -1), address)
		if !described && !slices.Contains(link.FindAllString(b.documents, -1), address) {
			faults = append(faults, fmt.Sprintf("the address %q is in none of the policy documents; remove it", address))
		}
	}
	return faults
}

var quotedOrWord = regexp.MustCompile(`'([^']+)'|"([^"]+)"|([\pL\d_-]+)`)

// words returns the words of a text, and its quoted phrases.
func words(text string) (all []string) {
	for _, match := range quotedOrWord.FindAllStringSubmatch(text, -1) {
		all = append(all, match[1]+match[2]+match[3])
	}
	return all
}
