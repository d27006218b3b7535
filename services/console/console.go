// Package console serves the web pages for supervisors and operators, and announces new approvals to a webhook.
//
// The only state that it owns is its sessions, each of which is one browser's sign-in. For all else it asks the other services
// over the bus, signing with the key of the user who is signed in, and they check that user's role again. It goes on
// answering during a halt.
//
// routes.go lists every page and action with the role that it needs. Their handlers are methods of userRequest, and render the
// templates in pages/, which refer to Go fields and methods by name.
package console

import (
	"cmp"
	"context"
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
	// outbound calls the OIDC provider and the webhook.
	outbound *http.Client
}

// Run is the console service.
func Run(ctx context.Context, h *hosting.Host) error {
	listener, err := net.Listen("tcp", h.Config.Console.Listen)
	if err != nil {
		return fmt.Errorf("starting the console: %w; if the port is taken, set another with --console or console.listen", err)
	}
	defer listener.Close()
	c, err := newConsole(h, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	announcements, err := c.announcementSources(ctx)
	if err != nil {
		return err
	}
	if h.Config.Console.URL == "" {
		// `interlock console` reads the address from this file, since the port may have been chosen just now.
		file := h.Config.Path(login.AddressFile)
		if err := c.writeAddress(file); err != nil {
			return fmt.Errorf("writing the console's address: %w", err)
		}
		defer os.Remove(file)
	}
	return c.serve(ctx, listener, announcements)
}

func newConsole(h *hosting.Host, listening *net.TCPAddr) (*console, error) {
	base, err := baseURL(h.Config.Console.URL, listening)
	if err != nil {
		return nil, err
	}
	oidcProvider, err := newProvider(h.Config, base)
	if err != nil {
		return nil, err
	}
	return &console{
		host:     h,
		config:   h.Config,
		base:     base,
		sessions: newSessions(time.Now()),
		provider: oidcProvider,
		outbound: httpclient.New(nil, limit.OutboundTimeout),
	}, nil
}

func (c *console) writeAddress(file string) error {
	if err := os.MkdirAll(c.config.Path("data"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(c.base.String()+"\n"), 0o644)
}

// serve answers browsers and sends announcements, until ctx ends or the HTTP server fails.
func (c *console) serve(ctx context.Context, listener net.Listener, announcements []stage.Source) error {
	server := &http.Server{
		Handler:     c.guard(c.routes()),
		ReadTimeout: limit.RequestTimeout,
		ErrorLog:    slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	defer server.Close()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve(listener)) }()
	stage.Run(running, c.host.Instance, announcements...)
	<-running.Done()
	if ctx.Err() == nil {
		return fmt.Errorf("serving the console: %w", context.Cause(running))
	}
	return nil
}

// baseURL returns where people reach the console.
// It refuses to put sign-ins on a network unless the operator has named the proxy that encrypts them.
func baseURL(configured string, listening *net.TCPAddr) (*url.URL, error) {
	if configured == "" && !listening.IP.IsLoopback() {
		return nil, fmt.Errorf("the console speaks plain HTTP, so beyond loopback it needs a TLS proxy; name that as console.url in %s",
			settings.File)
	}
	return url.Parse(cmp.Or(configured, "http://"+listening.String()))
}
