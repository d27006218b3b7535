package bus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/secret"
	"github.com/interlock/interlock/internal/source"
)

// urlFile tells the folder's other processes where the embedded bus listens.
const urlFile = "data/bus.url"

func passwordFile(user string) string { return "secrets/bus/" + user + ".password" }

func password(c *config.Config, user string) (string, error) {
	return secret.Ref("file:" + passwordFile(user)).Resolve(c.Dir)
}

func tenantNames(c *config.Config) []string { return slices.Sorted(maps.Keys(c.Tenants)) }

// CreatePasswords gives a password to each user that has none, and returns the new files.
func CreatePasswords(c *config.Config) (files []string, err error) {
	for _, users := range source.Sorted(accounts(tenantNames(c))) {
		for _, u := range users {
			if created, err := secret.Create(c.Path(passwordFile(u.name)), []byte(rand.Text()+"\n")); err != nil {
				return nil, err
			} else if created {
				files = append(files, passwordFile(u.name))
			}
		}
	}
	return files, nil
}

// ServerConfig returns the accounts, with their passwords, in nats-server's syntax.
// The embedded bus runs on the same text that an operator gives their own.
func ServerConfig(c *config.Config) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "max_payload: %d\naccounts: {\n", limit.PayloadBytes)
	for name, users := range source.Sorted(accounts(tenantNames(c))) {
		fmt.Fprintf(&out, "  %q: {\n    jetstream: enabled\n    users: [\n", name)
		for _, u := range users {
			pass, err := password(c, u.name)
			if err != nil {
				return "", fmt.Errorf("%w; create it with `interlock keys`", err)
			}
			fmt.Fprintf(&out, "      { user: %q, password: %q", u.name, pass)
			if u.publish != nil {
				fmt.Fprintf(&out, ", permissions: {\n        publish: %s\n        subscribe: %s\n      }", list(u.publish), list(u.subscribe))
			}
			out.WriteString(" }\n")
		}
		out.WriteString("    ]\n  }\n")
	}
	return out.String() + "}\n", nil
}

func list(subjects []string) string { return `["` + strings.Join(subjects, `", "`) + `"]` }

// Embed starts nats-server in this process. The caller must be the folder's only one to do so.
func Embed(c *config.Config, log *slog.Logger) (stop func(), err error) {
	options, err := serverOptions(c)
	if err != nil {
		return nil, err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("starting the bus: %w", err)
	}
	logger := serverLog{log.With("service", "bus"), make(chan string, 1)}
	s.SetLogger(logger, false, false)
	stop = func() {
		_ = os.Remove(c.Path(urlFile)) // a stale file only costs a refused connection
		s.Shutdown()
		s.WaitForShutdown()
	}
	s.Start()
	for !s.ReadyForConnections(100 * time.Millisecond) {
		select {
		case cause := <-logger.fatal:
			stop()
			return nil, fmt.Errorf("starting the bus: %s; if the port is taken, set another with --listen or bus.listen", cause)
		default:
		}
	}
	if err := os.WriteFile(c.Path(urlFile), []byte(s.ClientURL()+"\n"), 0o644); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

func serverOptions(c *config.Config) (*server.Options, error) {
	if _, err := CreatePasswords(c); err != nil {
		return nil, err
	}
	text, err := ServerConfig(c)
	if err != nil {
		return nil, err
	}
	options := &server.Options{}
	if err := options.ProcessConfigString(text); err != nil {
		return nil, fmt.Errorf("configuring the bus: %w", err)
	}
	host, port, err := net.SplitHostPort(c.Bus.Listen)
	if options.Host = host; err == nil {
		options.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a host and port, such as 127.0.0.1:4222", c.Bus.Listen)
	}
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	options.JetStream, options.StoreDir, options.SyncAlways = true, c.Path(storeDir), c.Bus.Sync == "always"
	options.NoSigs, options.DisableJetStreamBanner = true, true
	return options, nil
}

// serverLog passes on the server's errors. Its warnings are about plain passwords, which are random here.
type serverLog struct {
	log   *slog.Logger
	fatal chan string
}

func (l serverLog) Errorf(format string, v ...any) { l.log.Error(fmt.Sprintf(format, v...)) }
func (l serverLog) Warnf(format string, v ...any)  { l.log.Debug(fmt.Sprintf(format, v...)) }
func (serverLog) Noticef(string, ...any)           {}
func (serverLog) Debugf(string, ...any)            {}
func (serverLog) Tracef(string, ...any)            {}

func (l serverLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	select {
	case l.fatal <- fmt.Sprintf(format, v...):
	default:
	}
}

const storeDir = "data/bus"

// Exists reports whether a folder has a bus that may hold something: one that runs elsewhere, or an embedded one that has run.
func Exists(c *config.Config) bool {
	_, err := os.Stat(c.Path(storeDir))
	return c.Bus.URL != "" || !errors.Is(err, os.ErrNotExist)
}
