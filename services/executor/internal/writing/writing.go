// Package writing makes the calls that change a tenant's systems. Go lets only the executor import it.
package writing

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Writer holds every tenant's write credentials. It is safe for concurrent use.
type Writer struct {
	backends map[string]*backend.Set
}

// Open fails if a secret is missing. A back end that is down fails its own calls, and nobody else's.
func Open(c *compiled.Folder) (*Writer, error) {
	w := &Writer{backends: map[string]*backend.Set{}}
	for name, t := range c.Tenants {
		var err error
		if w.backends[name], err = backend.Open(connections.Backends(c, t), backend.Write); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, nil
}

// Close hangs up on the back ends.
func (w *Writer) Close() {
	for _, set := range w.backends {
		set.Close()
	}
}

// Write makes one attempt. A result is the target's last word on every attempt at this step.
// After a *backend.NotApplied this attempt changed nothing, and after any other error that is not known.
func (w *Writer) Write(ctx context.Context, call tool.Call) (result *pb.WriteResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, call.Tool.Timeout)
	defer cancel()
	if set := w.backends[call.Tenant]; call.Tool.SQL != nil {
		result, err = transact(ctx, set.Databases[call.Tool.SQL.Database], call)
	} else {
		result, err = send(ctx, set, call)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	return result, nil
}

func send(ctx context.Context, set *backend.Set, call tool.Call) (*pb.WriteResult, error) {
	response, err := set.Send(ctx, call)
	if err != nil {
		return nil, err
	}
	switch call.Tool.Remote.Responses.Meaning(response) {
	case tool.Done:
		if len(call.Tool.Returns) == 0 {
			return &pb.WriteResult{}, nil
		}
		rows, err := call.Rows(response)
		if err == nil && len(rows) == 0 && !call.Tool.Many { // the skill would take it for a write that didn't happen
			err = call.Failf("the response has no row")
		}
		if stop, ok := outcome.AsStop(err); ok {
			return &pb.WriteResult{Unreadable: stop.Cause}, nil
		}
		return &pb.WriteResult{Rows: call.ToWire(rows)}, err
	case tool.Pending:
		return &pb.WriteResult{Pending: call.Failf("the back end has not completed it (%s)", response).Cause}, nil
	case tool.Failed:
		refusal := call.Failf("the back end refused it (%s)", response)
		// An API may turn a request away before it looks at the idempotency key.
		if response.Status >= http.StatusMultipleChoices {
			return nil, &backend.NotApplied{Err: refusal}
		}
		return &pb.WriteResult{Failure: refusal.Cause}, nil
	default:
		return nil, errors.New("an answer that the tool doesn't declare, with " + response.String())
	}
}
