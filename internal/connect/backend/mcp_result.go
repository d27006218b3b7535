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

func sortBlocks(content []mcp.Content) (b blocks) {
	for _, block := range content {
		switch text, isText := block.(*mcp.TextContent); {
		case isText && json.Valid([]byte(text.Text)):
			b.json = append(b.json, text.Text)
		case isText:
			b.prose = append(b.prose, text.Text)
		default:
			b.attachments++
		}
	}
	return b
}

// readResult returns the structured result if there is one, since texts then only repeat it, and otherwise every block of JSON.
func readResult(call tool.Call, result *mcp.CallToolResult) (tool.Response, error) {
	b := sortBlocks(result.Content)
	if b.size(result.StructuredContent) > limit.ResponseBytes {
		return tool.Response{}, oversized(call)
	}
	response := tool.Response{IsError: result.IsError}
	if len(b.prose) == 1 && len(result.Content) == 1 {
		response.Text = b.prose[0]
	}
	switch {
	case result.StructuredContent != nil:
		response.Body, response.Items = b.readStructured(result.StructuredContent)
		response.Unread = b.attachments
	case len(b.json) > 0 || len(result.Content) == 0:
		response.Items = decodeEach(b.json)
		response.Unread = b.attachments + len(b.prose)
	}
	return response, nil
}

// size is that of the JSON which readResult keeps.
func (b blocks) size(structured any) (n int) {
	if structured != nil {
		text, _ := json.Marshal(structured) // it came from JSON
		return len(text)
	}
	for _, text := range b.json {
		n += len(text)
	}
	return n
}

// readStructured also returns the items inside {"result": …}, in which the Python SDK wraps whatever isn't an object.
func (b blocks) readStructured(structured any) (body any, items []any) {
	body = b.exact(structured)
	wrapper, _ := body.(map[string]any)
	inside, isWrapped := wrapper[tool.WrapperKey]
	if !isWrapped || len(wrapper) != 1 {
		return body, nil
	}
	if text, ok := inside.(string); ok && json.Valid([]byte(text)) {
		return body, []any{decode([]byte(text))}
	}
	if list, ok := inside.([]any); ok {
		return body, list
	}
	return body, []any{inside}
}

// exact takes a structured result from the texts that repeat it, because the Go SDK has already rounded its numbers.
func (b blocks) exact(structured any) any {
	rounded := make([]any, len(b.json))
	for i, text := range b.json {
		if json.Unmarshal([]byte(text), &rounded[i]) != nil { // a number is out of range
			return markRounded(structured)
		}
		if reflect.DeepEqual(structured, rounded[i]) {
			return decode([]byte(text))
		}
		if reflect.DeepEqual(structured, wrap(rounded[i])) {
			return wrap(decode([]byte(text)))
		}
	}
	if reflect.DeepEqual(structured, wrap(rounded)) {
		return wrap(decodeEach(b.json))
	}
	return markRounded(structured)
}

func wrap(v any) any { return map[string]any{tool.WrapperKey: v} }

// decodeEach never returns nil.
func decodeEach(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = decode([]byte(text))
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
