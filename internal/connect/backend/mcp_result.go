package backend

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
)

// blocks are the content of a tool's result, by kind.
type blocks struct {
	json, prose []string
	// attachments counts images, sounds, links and files. A file is never read as rows, since it may repeat the texts.
	attachments int
}

func classifyBlocks(content []mcp.Content) blocks {
	var found blocks
	for _, block := range content {
		text, isText := block.(*mcp.TextContent)
		switch {
		case !isText:
			found.attachments++
		case json.Valid([]byte(text.Text)):
			found.json = append(found.json, text.Text)
		default:
			found.prose = append(found.prose, text.Text)
		}
	}
	return found
}

// readResult returns the structured result if there is one, since texts then only repeat it, and otherwise every block of JSON.
func readResult(call tool.Call, result *mcp.CallToolResult) (tool.Response, error) {
	content := classifyBlocks(result.Content)
	if content.size(result.StructuredContent) > limit.ResponseBytes {
		return tool.Response{}, oversized(call)
	}
	response := tool.Response{IsError: result.IsError}
	if len(content.prose) == 1 && len(result.Content) == 1 {
		response.Text = content.prose[0]
	}
	switch {
	case result.StructuredContent != nil:
		response.Body, response.Items = content.readStructured(result.StructuredContent)
		response.Unread = content.attachments
	case len(content.json) > 0 || len(result.Content) == 0:
		response.Items = decodeEach(content.json)
		response.Unread = content.attachments + len(content.prose)
	}
	return response, nil
}

// size returns the bytes of JSON that readResult keeps.
func (b blocks) size(structured any) int {
	if structured != nil {
		text, _ := json.Marshal(structured) // it came from JSON
		return len(text)
	}
	total := 0
	for _, text := range b.json {
		total += len(text)
	}
	return total
}

// readStructured returns a structured result, and also the items inside it if it has the form {"result": …}.
// The Python SDK wraps in that form whatever isn't an object.
func (b blocks) readStructured(structured any) (body any, items []any) {
	body = b.unrounded(structured)
	wrapper, _ := body.(map[string]any)
	inside, isWrapped := wrapper[tool.WrapperKey]
	if !isWrapped || len(wrapper) != 1 {
		return body, nil
	}
	if text, ok := inside.(string); ok && json.Valid([]byte(text)) {
		return body, []any{decodeJSON([]byte(text))}
	}
	if list, ok := inside.([]any); ok {
		return body, list
	}
	return body, []any{inside}
}

// unrounded takes a structured result from the text blocks that repeat it, because the Go SDK has already rounded its
// numbers to float64. If no block repeats it, the numbers that may have been rounded are marked.
func (b blocks) unrounded(structured any) any {
	rounded := make([]any, len(b.json))
	for i, text := range b.json {
		if json.Unmarshal([]byte(text), &rounded[i]) != nil { // a number is out of range
			return markRounded(structured)
		}
		if reflect.DeepEqual(structured, rounded[i]) {
			return decodeJSON([]byte(text))
		}
		if reflect.DeepEqual(structured, wrap(rounded[i])) {
			return wrap(decodeJSON([]byte(text)))
		}
	}
	if reflect.DeepEqual(structured, wrap(rounded)) {
		return wrap(decodeEach(b.json))
	}
	return markRounded(structured)
}

// wrap puts a value in {"result": …}, as the Python SDK does.
func wrap(v any) any { return map[string]any{tool.WrapperKey: v} }

// decodeEach returns an empty list for no texts, never nil.
func decodeEach(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = decodeJSON([]byte(text))
	}
	return values
}

// markRounded replaces the numbers that are too large to be exact: a rounded id is another record's.
func markRounded(v any) any {
	switch v := v.(type) {
	case float64:
		if math.Abs(v) >= 1<<53 {
			return tool.Rounded{}
		}
		return json.Number(strconv.FormatFloat(v, 'f', -1, 64))
	case []any:
		for i := range v {
			v[i] = markRounded(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = markRounded(v[key])
		}
	}
	return v
}
