package tool

import (
	"slices"
	"strconv"
	"strings"
)

// A Response is what an API or an MCP server answered.
type Response struct {
	// Status is the HTTP status, and 0 from an MCP server.
	Status int
	// IsError is the flag with which an MCP server marks a result as an error.
	IsError bool
	// ErrorIsProof lets a pattern of `is_error` alone mean that a write changed nothing.
	ErrorIsProof bool
	// Body is decoded JSON, with numbers kept as written. From an MCP server, it is the structured result.
	// It is nil if there was no such thing.
	Body any
	// Items are the JSON blocks of an MCP result without a Body, or what a Body has under WrapperKey alone.
	// A list arrives as its items, so one item may be a list of one. Empty is no items, and nil is another kind of result.
	Items []any
	// Text is an MCP result's only block, if that is prose.
	Text string
	// Unread counts the blocks of an MCP result that are left out of its Body or Items.
	Unread int
}

// WrapperKey is where an MCP server puts a structured result that isn't an object.
const WrapperKey = "result"

// Rounded stands for a number that was too large to arrive exactly. Using it fails the call.
type Rounded struct{}

func (r Response) String() string {
	if r.Status != 0 {
		return "status " + strconv.Itoa(r.Status)
	}
	return "is_error " + strconv.FormatBool(r.IsError)
}

// documents returns the JSON values at which the paths start: the response's items, if it has any
// and no path names their wrapper, and otherwise its body.
func (r Response) documents(paths []string) (_ []any, areItems bool) {
	namesWrapper := slices.ContainsFunc(paths, func(path string) bool {
		first, _, _ := strings.Cut(strings.TrimLeft(path, "."), ".")
		return first == WrapperKey
	})
	if r.Items == nil || (r.Body != nil && namesWrapper) {
		return []any{r.Body}, false
	}
	return r.Items, true
}
