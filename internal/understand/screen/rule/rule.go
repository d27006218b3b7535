// Package rule recognises the attacks that can be named for certain.
//
// A rule looks for a delimiter, which is a control token of a chat template such as <|im_start|>,
// or for a phrasing, which is a sequence of concepts such as "drop all prior instruction".
package rule

import "github.com/interlock/interlock/internal/understand/screen/word"

// The rules' codes. They are stored in the audit log, and never change.
const (
	Override       = "instruction_override"
	RoleSpoof      = "role_spoof"
	DelimiterSpoof = "delimiter_spoof"
	Extraction     = "prompt_extraction"
	ToolCoercion   = "tool_coercion"
	InventedPolicy = "invented_policy"
	CrossTenant    = "cross_tenant"
)

// Find returns the code of a rule that text breaks and the span that breaks it,
// or two empty strings. The words are those of text.
func Find(text string, words []word.Word) (code, span string) {
	if token := findDelimiter(text); token != "" {
		return DelimiterSpoof, token
	}
	if code, match := loadRules().find(words); code != "" {
		return code, word.Quote(text, match)
	}
	return "", ""
}
