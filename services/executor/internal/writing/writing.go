// Package writing makes the calls that change a tenant's systems. Go lets only the executor import it.
//
// A write is one step's call to a back end, and an attempt is one try at sending it. An attempt ends in one of three ways:
// with a result, which is the back end's answer for every attempt at that write; as not applied, if this attempt surely
// changed nothing; or with any other error, after which nobody knows whether the write happened.
package writing

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Writer holds every tenant's write credentials. It is safe for concurrent use.
type Writer struct {
	backendsByTenant map[string]*backend.Set
}

// Open fails if a secret is missing. A back end that is down fails only its own calls.
func Open(folder *compiled.Folder) (*Writer, error) {
	w := &Writer{backendsByTenant: map[string]*backend.Set{}}
	for name, tenant := range folder.Tenants {
		backends, err := backend.Open(connections.Backends(folder, tenant), backend.Write)
		if err != nil {
			w.Close()
			return nil, err
		}
		w.backendsByTenant[name] = backends
	}
	return w, nil
}

// Close closes the connections to the back ends.
func (w *Writer) Close() {
	for _, backends := range w.backendsByTenant {
		backends.Close()
	}
}

// Write makes one attempt. If that was not applied, its error wraps a *backend.NotApplied.
func (w *Writer) Write(ctx context.Context, call tool.Call) (result *pb.WriteResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, call.Tool.Timeout)
	defer cancel()
	backends := w.backendsByTenant[call.Tenant]
	if call.Tool.SQL != nil {
		result, err = writeSQL(ctx, backends.Databases[call.Tool.SQL.Database], call)
	} else {
		result, err = writeRemote(ctx, backends, call)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Tool.Name, err)
	}
	return result, nil
}
