// Package console serves the web pages for supervisors and operators, and announces new approvals.
//
// It owns only logins. It asks the owners of all else over the bus, under the key of the user
// who is signed in, and they check that user's role again. It goes on answering during a halt.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
)

type console struct {
	host   *hosting.Host
	config *compiled.Folder
	// base is where people reach the console.
	base     *url.URL
	sessions *sessions
	// provider is nil without OIDC.
	provider *provider
	// outbound calls the provider and the webhook.
	outbound *http.Client
}

// Run is the console service.
func Run(ctx context.Context, h *hosting.Host) error {
	listener, err := net.Listen("tcp", h.Config.Console.Listen)
	if err != nil {
		return fmt.Errorf("starting the console: %w; if the port is taken, set another with --console or console.listen", err)
	}
	defer listener.Close()
	c := &console{host: h, config: h.Config, sessions: newSessions(time.Now()), outbound: httpclient.New(nil, limit.OutboundTimeout)}
	if c.base, err = baseURL(h.Config.Console.URL, listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	if c.provider, err = newProvider(c); err != nil {
		return err
	}
	announcements, err := c.announcements(ctx)
	if err != nil {
		return err
	}
	if h.Config.Console.URL == "" {
		file := h.Config.Path(login.AddressFile)
		if err := errors.Join(os.MkdirAll(h.Config.Path("data"), 0o700), os.WriteFile(file, []byte(c.base.String()+"\n"), 0o644)); err != nil {
			return err
		}
		defer os.Remove(file)
	}

	server := &http.Server{Handler: c.guard(c.routes()), ReadTimeout: limit.RequestTimeout, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)}
	defer server.Close()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve(listener)) }()
	stage.Run(running, h.Instance, announcements...)
	if <-running.Done(); ctx.Err() == nil {
		return context.Cause(running)
	}
	return nil
}

// baseURL refuses to put sign-ins on a network unless the operator has named the proxy that encrypts them.
func baseURL(configured string, listening *net.TCPAddr) (*url.URL, error) {
	if configured == "" && !listening.IP.IsLoopback() {
		return nil, fmt.Errorf("the console speaks plain HTTP, so beyond loopback it needs a TLS proxy; name that as console.url in %s", settings.File)
	}
	return url.Parse(cmp.Or(configured, "http://"+listening.String()))
}

func (c *console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{file}", serveStatic)
	mux.HandleFunc("GET /signin", c.showSignIn)
	mux.HandleFunc("POST /signin", c.signIn)
	if c.provider != nil {
		mux.HandleFunc("GET /signin/oidc", c.leaveForProvider)
		mux.HandleFunc("GET "+callbackPath, c.returnFromProvider)
	}
	mux.Handle("POST /signout", c.signedIn((*visit).signOut))
	mux.Handle("GET /{$}", c.signedIn((*visit).home))
	mux.Handle("GET /", c.signedIn(func(*visit) error { return errNotFound }))

	page := func(path string, show func(*visit) error) {
		mux.Handle("GET /t/{tenant}/"+path, c.withRole(settings.Viewer, show))
	}
	page("{$}", (*visit).overview)
	page("approvals", (*visit).approvals)
	page("approvals/{id}", (*visit).approval)
	page("tickets", (*visit).tickets)
	page("tickets.csv", (*visit).export)
	page("ticket", (*visit).timeline)
	page("quarantine", (*visit).quarantine)
	page("unsettled", (*visit).unsettled)
	page("skills", (*visit).skills)
	page("skills/{intent}", (*visit).skill)
	page("try", (*visit).trialForm)

	action := func(path string, needed settings.Role, do func(*visit) error) {
		mux.Handle("POST /t/{tenant}/"+path, c.withRole(needed, do))
	}
	action("approvals/{id}", settings.Supervisor, (*visit).decide)
	action("release", settings.Supervisor, (*visit).release)
	action("unsettled/{id}", settings.Supervisor, (*visit).settle)
	action("skills/{intent}", settings.Supervisor, (*visit).activate)
	action("try", settings.Supervisor, (*visit).try)
	action("halt", settings.Operator, (*visit).halt)
	action("resume", settings.Operator, (*visit).resume)
	return mux
}
