// Package backend holds the connections to one tenant's own systems. It knows how to reach them,
// and nothing of what a call may do: that is up to the credentials that it is opened with.
//
// Nothing connects until it is used, so a system that is down delays only the calls that need it.
package backend

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/rules/tool"
)

// Access picks one of each pair of credentials.
type Access bool

// Only the executor's writer asks for Write.
const (
	Read  Access = false
	Write Access = true
)

// Options names one tenant's back ends.
type Options struct {
	Tenant string
	tool.Backends
	// Dir is where relative paths start: those of SQLite files, secrets and MCP commands.
	Dir string
	// LenientMCP allows other blocks beside a read's JSON, and lets `is_error` alone mean that a write failed.
	LenientMCP bool
}

// SQLitePath returns where the file of a declared SQLite database is.
func (o Options) SQLitePath(declared tool.Database) string {
	if filepath.IsAbs(declared.SQLite) {
		return declared.SQLite
	}
	return filepath.Join(o.Dir, declared.SQLite)
}

// A Set is safe for concurrent use.
type Set struct {
	Databases map[string]*Database
	Servers   map[string]*Server
	apis      map[string]*api
}

// Open resolves the secrets for one kind of access. After an error, the Set lacks the back ends that it names.
func Open(o Options, access Access) (*Set, error) {
	s := &Set{Databases: map[string]*Database{}, Servers: map[string]*Server{}, apis: map[string]*api{}}
	var errs []error
	ok := func(name string, err error) bool {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s's back end %s: %w", o.Tenant, name, err))
		}
		return err == nil
	}
	for name, declared := range o.Databases {
		if db, err := openDatabase(o, declared, access); ok(name, err) && db != nil {
			s.Databases[name] = db
		}
	}
	for name, declared := range o.APIs {
		if key, err := access.resolve(o, declared.Auth.Credentials); ok(name, err) {
			s.apis[name] = newAPI(declared, key, access)
		}
	}
	for name, declared := range o.Servers {
		if key, err := access.resolve(o, declared.Auth.Credentials); ok(name, err) {
			s.Servers[name] = newServer(o, declared, key)
		}
	}
	return s, errors.Join(errs...)
}

// resolve returns "" if no secret is declared.
func (a Access) resolve(o Options, pair tool.Credentials) (string, error) {
	ref := map[Access]secret.Ref{Read: pair.Read, Write: pair.Write}[a]
	if ref == "" {
		return "", nil
	}
	return ref.Resolve(o.Dir)
}

// Close hangs up. Every call has returned by then, so there is nothing to lose.
func (s *Set) Close() {
	for _, db := range s.Databases {
		_ = db.Close()
	}
	for _, server := range s.Servers {
		server.hangUp(nil)
	}
}

// Send makes an http or mcp call, once. Unless its error is a *NotApplied, the call may have taken effect.
func (s *Set) Send(ctx context.Context, call tool.Call) (tool.Response, error) {
	if h := call.Tool.HTTP; h != nil {
		return s.apis[h.API].send(ctx, call)
	}
	return s.Servers[call.Tool.MCP.Server].send(ctx, call)
}

// brokeOff keeps only what this side knows of a failure. Errors are logged, and
// the libraries' own quote the server, which may repeat a secret or a customer's values.
func brokeOff(ctx context.Context, err error) error {
	cause := errors.New("there was no valid answer")
	if ctx.Err() != nil {
		cause = ctx.Err()
	} else if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network
	} else if program, ok := errors.AsType[*exec.Error](err); ok {
		cause = program
	}
	return fmt.Errorf("the call broke off: %w", cause)
}

func oversized(call tool.Call) error {
	return call.Failf("the response is over %d KiB", limit.ResponseBytes>>10)
}

// NotApplied is the error of an attempt that surely changed nothing. It says nothing of earlier attempts.
// It wraps an *outcome.Stop if another would fare no better.
type NotApplied struct{ Err error }

func (n *NotApplied) Error() string { return n.Err.Error() }
func (n *NotApplied) Unwrap() error { return n.Err }
