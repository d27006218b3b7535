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

// hardcodedValues finds the values that a skill spells out but should take from a record. A model may invent an order or
// an account, or copy one from a description, and the skill would then use it for every customer.
func (p prompt) hardcodedValues(compiledSkill *skill.Skill, source string) []string {
	faults := hardcodedArguments(compiledSkill)
	idFaults, err := p.hardcodedIDs(source)
	if err != nil {
		return append(faults, err.Error())
	}
	return slices.Concat(faults, idFaults, p.hardcodedAddresses(source))
}

// hardcodedArguments allows a literal argument only if the tool's description mentions it.
func hardcodedArguments(compiledSkill *skill.Skill) (faults []string) {
	for t, literal := range compiledSkill.Literals {
		if literal != "" && !slices.Contains(words(t.Description), literal) {
			const fault = "%q is passed to %s, whose description doesn't offer it; take the value from a record"
			faults = append(faults, fmt.Sprintf(fault, literal, t.Name))
		}
	}
	return faults
}

// hardcodedIDs allows what looks like a slot's id, such as an order number, only if the documents have it too.
func (p prompt) hardcodedIDs(source string) (faults []string, err error) {
	finders, err := slot.CompileAll(p.tenant.Slots)
	if err != nil {
		return nil, err
	}
	for name, finder := range yamlfile.Sorted(finders) {
		for _, id := range finder.Find(source, slot.Context{}) {
			if finder.FindsIDs() && !strings.Contains(p.documents, id) {
				faults = append(faults, fmt.Sprintf("%q looks like one customer's %s; take it from a record", id, name))
			}
		}
	}
	return faults, nil
}

var urlOrEmail = regexp.MustCompile(`(?i)(https?://|www\.)[^\s"']*[\w/]|[\w.+-]+@[\w-]+(\.[\w-]+)+`)

// hardcodedAddresses allows a URL or an e-mail address that is in the documents. A URL may also come from the supervisor's
// description, but an e-mail address there is likely to be a customer's.
func (p prompt) hardcodedAddresses(source string) (faults []string) {
	inDocuments := urlOrEmail.FindAllString(p.documents, -1)
	inDescription := urlOrEmail.FindAllString(p.description, -1)
	for _, address := range urlOrEmail.FindAllString(source, -1) {
		isDescribedURL := !strings.Contains(address, "@") && slices.Contains(inDescription, address)
		if !isDescribedURL && !slices.Contains(inDocuments, address) {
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
