package writing

import (
	"context"
	"errors"
	"net/http"

	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// writeRemote calls an HTTP API or an MCP server, and reads the response as the tool's `responses` declare.
func writeRemote(ctx context.Context, backends *backend.Set, call tool.Call) (*pb.WriteResult, error) {
	response, err := backends.Send(ctx, call)
	if err != nil {
		return nil, err
	}
	switch call.Tool.Remote.Responses.Meaning(response) {
	case tool.Done:
		return doneResult(call, response)
	case tool.Pending:
		return &pb.WriteResult{Pending: call.Failf("the back end has not completed it (%s)", response).Cause}, nil
	case tool.Failed:
		refusal := call.Failf("the back end refused it (%s)", response)
		// An API may refuse a request before it looks at the idempotency key, so an error status says nothing of earlier attempts.
		if response.Status >= http.StatusMultipleChoices {
			return nil, &backend.NotApplied{Err: refusal}
		}
		return &pb.WriteResult{Failure: refusal.Cause}, nil
	default:
		return nil, errors.New("an answer that the tool doesn't declare, with " + response.String())
	}
}

// doneResult returns the result of a write that happened. If the rows are not as the tool declares, the result is unreadable.
func doneResult(call tool.Call, response tool.Response) (*pb.WriteResult, error) {
	if len(call.Tool.Returns) == 0 {
		return &pb.WriteResult{}, nil
	}
	rows, err := call.Rows(response)
	if stop, stopped := outcome.AsStop(err); stopped {
		return &pb.WriteResult{Unreadable: stop.Cause}, nil
	}
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 && !call.Tool.Many { // the skill would take a missing row for a write that didn't happen
		return &pb.WriteResult{Unreadable: call.Failf("the response has no row").Cause}, nil
	}
	return &pb.WriteResult{Rows: call.ToWire(rows)}, nil
}
