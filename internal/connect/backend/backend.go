// Package backend connects to one tenant's back ends: the databases, HTTP APIs and MCP servers that its tools call.
// It knows how to reach them, and nothing of what a call may do. That is up to the credentials that it is opened with.
// Nothing connects until it is used, so a back end that is down delays only the calls that need it.
//
// Each kind of tool has its own file: database.go for `sql`, http.go for `http` and mcp.go for `mcp`. Two packages make the
// calls: connect/readonly with the credentials for reading, and the executor's package writing with those for writing.
//
// To add a kind of tool, follow the steps in package rules/tool. Its client here turns a tool.Call into a tool.Response.
// It must send a call once, and return a [NotApplied] only if that attempt surely changed nothing.
package backend

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/interlock/interlock/internal/rules/tool"
)

// Access says which of a back end's two credentials to use: the one for reading, or the one for writing.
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

// A Set holds one tenant's connections. It is safe for concurrent use.
type Set struct {
	Databases map[string]*Database
	Servers   map[string]*Server
	apis      map[string]*api
}

// Open resolves the secrets for one kind of access. After an error, the Set lacks the back ends that the error names.
func Open(o Options, access Access) (*Set, error) {
	set := &Set{Databases: map[string]*Database{}, Servers: map[string]*Server{}, apis: map[string]*api{}}
	var errs []error
	fail := func(name string, err error) {
		errs = append(errs, fmt.Errorf("%s's back end %s: %w", o.Tenant, name, err))
	}
	for name, declared := range o.Databases {
		db, err := openDatabase(o, declared, access)
		if err != nil {
			fail(name, err)
			continue
		}
		if db != nil {
			set.Databases[name] = db
		}
	}
	for name, declared := range o.APIs {
		key, err := access.resolve(o, declared.Auth.Credentials)
		if err != nil {
			fail(name, err)
			continue
		}
		set.apis[name] = newAPI(declared, key, access)
	}
	for name, declared := range o.Servers {
		key, err := access.resolve(o, declared.Auth.Credentials)
		if err != nil {
			fail(name, err)
			continue
		}
		set.Servers[name] = newServer(o, declared, key)
	}
	return set, errors.Join(errs...)
}

// resolve returns the secret for this access, or "" if none is declared.
func (a Access) resolve(o Options, credentials tool.Credentials) (string, error) {
	ref := credentials.Read
	if a == Write {
		ref = credentials.Write
	}
	if ref == "" {
		return "", nil
	}
	return ref.Resolve(o.Dir)
}

// Close closes the connections. It reports no error, because every call has returned by then.
func (s *Set) Close() {
	for _, db := range s.Databases {
		_ = db.Close()
	}
	for _, server := range s.Servers {
		server.close()
	}
}

// Send makes an http or mcp call, once. Unless its error is a *NotApplied, the call may have taken effect.
func (s *Set) Send(ctx context.Context, call tool.Call) (tool.Response, error) {
	if call.Tool.HTTP != nil {
		return s.apis[call.Tool.HTTP.API].send(ctx, call)
	}
	return s.Servers[call.Tool.MCP.Server].send(ctx, call)
}
