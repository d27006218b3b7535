package readonly

import (
	"context"
	"fmt"
	"net/http"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// declared runs one of the operator's own tools.
func (r *Client) declared(ctx context.Context, call tool.Call) (rows []value.Row, err error) {
	if call.Tool.Remote != nil && call.Tool.Writes() {
		return r.predict(ctx, call)
	}
	ctx, cancel := context.WithTimeout(ctx, call.Tool.Timeout)
	defer cancel()
	if call.Tool.SQL != nil {
		rows, err = r.query(ctx, call)
	} else {
		rows, err = r.fetch(ctx, call)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	return rows, nil
}

func (r *Client) query(ctx context.Context, call tool.Call) ([]value.Row, error) {
	db, query := r.backends.Databases[call.Tool.SQL.Database], call.Tool.SQL.Read
	session, release, err := db.Borrow(ctx, call)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }()
	raw, err := tool.Query(ctx, session, query.Text, db.Args(call, query))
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

func (r *Client) fetch(ctx context.Context, call tool.Call) ([]value.Row, error) {
	response, err := r.backends.Send(ctx, call)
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

// predict sends nothing of a write. It runs the read that proves ownership, and takes the result
// to be the write's own arguments where the names match, and that read's fields elsewhere.
func (r *Client) predict(ctx context.Context, write tool.Call) ([]value.Row, error) {
	if _, err := write.Values(); err != nil {
		return nil, err
	}
	read := write
	if read.Tool, read.Args = write.Tool.Remote.Proof, (value.Row{}); read.Tool == nil {
		return nil, write.Failf("the tool has no simulation")
	}
	for name := range read.Tool.Params {
		read.Args[name] = write.Args[name]
	}
	proof, err := r.declared(ctx, read)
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
