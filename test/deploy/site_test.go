//go:build postgres

package deploy

import (
	"encoding/json"
	"flag"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/test/harness"
)

// A site is deploy/compose after prepare.sh, with the servers of its Compose file running on loopback.
type site struct {
	// Shop is the operator's whole folder.
	*harness.Shop
	services map[string]composeService
	ledger   *postgrestest.Database
	nodes    []*server.Server
	// traced is set once the collector's stand-in has had a span.
	traced atomic.Bool
	// addresses maps a container's HOST:PORT to the one that stands for it.
	addresses map[string]string
}

// A composeService is part of what `docker-compose config` prints.
type composeService struct {
	Command     []string
	Environment map[string]string
	Networks    map[string]any
	Healthcheck struct{ Test []string }
	Deploy      struct{ Replicas int }
	StopGrace   string `json:"stop_grace_period"`
	Volumes     []struct {
		Type, Source, Target string
		ReadOnly             bool `json:"read_only"`
	}
}

// prepare runs prepare.sh on a copy of deploy/compose, and has Compose resolve the result.
func prepare(t *testing.T) *site {
	t.Helper()
	project := harness.Folder(t, t.TempDir())
	entries, err := os.ReadDir(deploy + "/compose")
	harness.Check(t, err)
	for _, entry := range entries {
		if !entry.IsDir() { // a developer's own site stays behind
			project.Write(t, entry.Name(), read(t, deploy+"/compose/"+entry.Name()))
		}
	}
	project.Script(t, "sh prepare.sh")
	s := &site{Shop: harness.Folder(t, project.Path("site")), addresses: map[string]string{}}
	s.Write(t, "secrets/stray.key", "no container may get this")
	for _, name := range []string{"ingest", "extractor", "planner", "console"} {
		s.Write(t, "secrets/"+name+"/credential", name+"'s own")
	}
	s.Run(t, "users", "token", "admin")

	var resolved struct{ Services map[string]composeService }
	out := run(t, exec.Command("docker-compose", "--file", project.Path("compose.yaml"), "--profile", "ops", "config", "--format", "json"))
	harness.Check(t, json.Unmarshal([]byte(out), &resolved))
	s.services = resolved.Services
	return s
}

var hostAndPort = regexp.MustCompile(`\b(0\.0\.0\.0|127\.0\.0\.1|nats-\d):(\d+)`)

// translate moves the addresses in a container's text to loopback.
func (s *site) translate(container, text string) string {
	return hostAndPort.ReplaceAllStringFunc(text, func(address string) string {
		if host, port, _ := net.SplitHostPort(address); net.ParseIP(host) != nil {
			address = container + ":" + port
		}
		if s.addresses[address] == "" {
			s.addresses[address] = loopback(freePorts(1))
		}
		return s.addresses[address]
	})
}

// mount returns a directory that holds only what a container mounts. Files are copies, and directories are links.
func (s *site) mount(t *testing.T, name string) *harness.Shop {
	t.Helper()
	root := harness.Folder(t, t.TempDir())
	for _, v := range s.services[name].Volumes {
		if v.Type != "bind" {
			continue
		}
		info, err := os.Stat(v.Source)
		harness.Check(t, err)
		if harness.Check(t, os.MkdirAll(filepath.Dir(root.Path(v.Target)), 0o755)); info.IsDir() {
			harness.Check(t, os.Symlink(v.Source, root.Path(v.Target)))
		} else {
			root.Write(t, v.Target, read(t, v.Source))
		}
	}
	return root
}

// startServers gives the folder three NATS nodes, PostgreSQL, and stand-ins for Qdrant and the collector.
func (s *site) startServers(t *testing.T) {
	t.Helper()
	for _, name := range []string{"nats-1", "nats-2", "nats-3"} {
		s.startNode(t, name)
	}
	s.startPostgres(t)
	s.Write(t, "interlock.yaml", s.translate("", s.Read(t, "interlock.yaml")))
	s.startQdrant(t)
	s.startCollector(t)
	harness.Await(t, "the cluster to have a leader that knows every node", func() bool {
		return slices.ContainsFunc(s.nodes, func(n *server.Server) bool { return len(n.JetStreamClusterPeers()) == len(s.nodes) })
	})
	s.Run(t, "knowledge", "sync")
}

func (s *site) startNode(t *testing.T, name string) {
	t.Helper()
	root := s.mount(t, name)
	inRoot := strings.NewReplacer("/etc/nats", root.Path("etc/nats"), `"/data"`, `"`+root.Path("data")+`"`)
	root.Write(t, "etc/nats/nats.conf", inRoot.Replace(s.translate(name, root.Read(t, "etc/nats/nats.conf"))))
	args := strings.Fields(inRoot.Replace(strings.Join(s.services[name].Command, " ")))
	options, err := configureNode(args)
	harness.Check(t, err)
	if !options.SyncAlways || options.TLSConfig == nil || options.Cluster.TLSConfig == nil {
		t.Fatalf("%s must sync always, and use TLS for clients and routes", name)
	}
	harness.Check(t, options.TLSConfig.Certificates[0].Leaf.VerifyHostname(name))
	options.NoSigs = true
	node, err := server.NewServer(options)
	harness.Check(t, err)
	node.Start()
	t.Cleanup(func() {
		node.Shutdown()
		node.WaitForShutdown()
	})
	s.nodes = append(s.nodes, node)
}

func configureNode(args []string) (*server.Options, error) {
	flagsInUse.Lock()
	defer flagsInUse.Unlock()
	return server.ConfigureOptions(flag.NewFlagSet("nats-server", flag.ContinueOnError), args, nil, nil, nil)
}

// flagsInUse guards the global in which nats-server keeps its flags.
var flagsInUse sync.Mutex

// startPostgres checks that the ledger's URL would open the container's database, and then points it at the test's own.
func (s *site) startPostgres(t *testing.T) {
	t.Helper()
	const file = "secrets/executor/ledger.url"
	env := s.services["postgres"].Environment
	password := strings.TrimSpace(s.mount(t, "postgres").Read(t, env["POSTGRES_PASSWORD_FILE"]))
	want := url.URL{Scheme: "postgres", User: url.UserPassword(env["POSTGRES_USER"], password), Host: "postgres:5432", Path: env["POSTGRES_DB"]}
	harness.Contains(t, s.Read(t, file), want.String()+"?")
	s.ledger = postgrestest.New(t)
	s.Write(t, file, s.ledger.URL)
}

// startQdrant does the same for Qdrant's keys.
func (s *site) startQdrant(t *testing.T) {
	t.Helper()
	for _, key := range []struct{ variable, file, standIn string }{
		{"QDRANT__SERVICE__API_KEY", "secrets/qdrant/write.key", qdranttest.APIKey},
		{"QDRANT__SERVICE__READ_ONLY_API_KEY", "secrets/sandbox/qdrant.key", qdranttest.ReadOnlyAPIKey},
	} {
		if s.services["qdrant"].Environment[key.variable] != strings.TrimSpace(s.Read(t, key.file)) {
			t.Errorf("Qdrant's %s is not the key in %s", key.variable, key.file)
		}
		s.Write(t, key.file, key.standIn)
	}
	s.Edit(t, "interlock.yaml", "http://qdrant:6334", qdranttest.Start(t).URL)
}

func (s *site) startCollector(t *testing.T) {
	t.Helper()
	harness.Contains(t, s.mount(t, "collector").Read(t, "etc/otelcol/config.yaml"), `http: { endpoint: "0.0.0.0:4318" }`)
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.traced.Store(true) }))
	t.Cleanup(collector.Close)
	s.Edit(t, "interlock.yaml", "http://collector:4318", collector.URL)
}

// loseData empties the bus, the ledger and the audit log.
func (s *site) loseData(t *testing.T) {
	t.Helper()
	c, err := settings.Load(s.Dir)
	harness.Check(t, err)
	for _, user := range []string{"interlock", "interlock@acme", "interlock@loja"} {
		conn, err := bus.Connect(c.BusOptions(), user)
		harness.Check(t, err)
		for name := range conn.StreamNames(t.Context()).Name() {
			harness.Check(t, conn.DeleteStream(t.Context(), name))
		}
		conn.Close()
	}
	s.ledger.Run(t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	s.Script(t, "rm data/audit/*")
}
