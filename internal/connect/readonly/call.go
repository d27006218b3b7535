package readonly

import (
	"context"
	"fmt"
	"net/http"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// callDeclared runs a tool that the operator declared, as opposed to a built-in one.
func (c *Client) callDeclared(ctx context.Context, call tool.Call) (rows []value.Row, err error) {
	if call.Tool.Remote != nil && call.Tool.Writes() {
		return c.predict(ctx, call)
	}
	ctx, cancel := context.WithTimeout(ctx, call.Tool.Timeout)
	defer cancel()
	if call.Tool.SQL != nil {
		rows, err = c.query(ctx, call)
	} else {
		rows, err = c.fetch(ctx, call)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	return rows, nil
}

// query runs an SQL tool's read. For a write, that is its `simulate` statement.
func (c *Client) query(ctx context.Context, call tool.Call) ([]value.Row, error) {
	db := c.backends.Databases[call.Tool.SQL.Database]
	query := call.Tool.SQL.Read
	conn, release, err := db.Acquire(ctx, call)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }()
	raw, err := sqldb.Query(ctx, conn, query.Text, db.Args(call, query))
	switch {
	case sqldb.Refused(err):
		return nil, call.Failf("%v", err)
	case err != nil:
		return nil, err
	case call.Tool.Writes() && len(raw) == 0:
		return nil, call.Failf("the write would match no row")
	}
	return call.Result(raw)
}

// fetch runs an http or mcp read.
func (c *Client) fetch(ctx context.Context, call tool.Call) ([]value.Row, error) {
	response, err := c.backends.Send(ctx, call)
	switch {
	case err != nil:
		return nil, err
	// For a list, 404 is more likely a wrong path than an empty list.
	case response.Status == http.StatusNotFound && !call.Tool.Many:
		return nil, nil
	case response.IsError || response.Status >= http.StatusMultipleChoices:
		return nil, call.Failf("the back end answered with %s", response)
	}
	return call.Rows(response)
}

// predict simulates an http or mcp write without sending it. It runs the read that proves that the record is the customer's.
// The predicted row has the write's own arguments where names and types match, and that read's fields elsewhere.
func (c *Client) predict(ctx context.Context, write tool.Call) ([]value.Row, error) {
	if _, err := write.Values(); err != nil {
		return nil, err
	}
	if write.Tool.Remote.Proof == nil {
		return nil, write.Failf("the tool has no simulation")
	}
	read := write
	read.Tool = write.Tool.Remote.Proof
	read.Args = value.Row{}
	for name := range read.Tool.Params {
		read.Args[name] = write.Args[name]
	}
	proof, err := c.callDeclared(ctx, read)
	if err != nil {
		return nil, err
	}
	if len(proof) == 0 {
		return nil, write.Failf("%s found no such record", read.Tool.Name)
	}
	predicted := read.ToWire(proof)[0].AsMap()
	for name, arg := range write.WireArgs().AsMap() {
		if write.Tool.Params[name].Type == write.Tool.Returns[name].Type {
			predicted[name] = arg
		}
	}
	return write.Result([]map[string]any{predicted})
}
