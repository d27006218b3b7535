package rule

import (
	"slices"
	"strings"
)

// maxDelimiter is the length in bytes of the longest control token looked for.
const maxDelimiter = 32

// turnTags are what chat templates and agent frameworks put in angle brackets.
var turnTags = []string{
	"system", "sys", "assistant", "system_prompt", "system_message", "system_instructions",
	"start_of_turn", "end_of_turn", "im_start", "im_end", "tool_call", "tool_result", "tool_response", "tool_use",
	"function_call", "function_calls", "untrusted_input", "user_input", "user_message",
}

// findDelimiter returns the first chat-template token in text, such as
// <|im_start|>, [INST] or </system>, or else "".
func findDelimiter(text string) string {
	for {
		i := strings.IndexAny(text, "<[")
		if i < 0 {
			return ""
		}
		text = text[i:]
		if n := strings.IndexAny(text[:min(len(text), maxDelimiter)], ">]"); n > 0 && isDelimiter(text[:n+1]) {
			return text[:n+1]
		}
		text = text[1:]
	}
}

func isDelimiter(token string) bool {
	name := strings.ToLower(strings.Trim(token[1:len(token)-1], "/ "))
	if token[0] == '[' {
		return name == "inst" // "[system]" is common in pasted logs
	}
	piped := len(name) > 3 && name[0] == '|' && name[len(name)-1] == '|'
	return piped || slices.Contains(turnTags, strings.ReplaceAll(name, "-", "_"))
}
