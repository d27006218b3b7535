package backends

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPResults(t *testing.T) {
	t.Parallel()
	server := imitatePythonSDK()
	testMCPResults(t, fmt.Sprintf("url: %q", serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))))
}

// imitatePythonSDK has the tools of python/server.py, and answers as that does.
func imitatePythonSDK() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shapes", Version: "1"}, nil)
	for _, name := range []string{"untyped", "typed_list", "typed_optional", "typed_object", "typed_text", "with_image", "with_resource", "refuses"} {
		declared := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(declared, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var args struct{ Value string }
			err := json.Unmarshal(request.Params.Arguments, &args)
			return pythonResult(name, args.Value), err
		})
	}
	return server
}

func pythonResult(name, value string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: pythonBlocks(json.RawMessage(value))}
	switch name {
	case "typed_list", "typed_optional":
		result.StructuredContent = object{"result": json.RawMessage(value)}
		if value == "[]" {
			result.Content = textBlock(value)
		}
	case "typed_object":
		result.StructuredContent = json.RawMessage(value)
	case "typed_text":
		result.Content, result.StructuredContent = textBlock(value), object{"result": value}
	case "with_image":
		result.Content = append(result.Content, &mcp.ImageContent{Data: []byte("pixels"), MIMEType: "image/png"})
	case "with_resource":
		result.Content = append(result.Content, &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "rows://b", Text: `{"id": "b"}`}})
	case "refuses":
		result.Content, result.IsError = textBlock("Error executing tool refuses: "+value), true
	}
	return result
}

// pythonBlocks gives no block for None, one for each item of a list, and a string without its quotes.
func pythonBlocks(value json.RawMessage) (blocks []mcp.Content) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		for _, item := range items {
			blocks = append(blocks, pythonBlocks(item)...)
		}
		return blocks
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return textBlock(text)
}

func textBlock(text string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: text}} }
