// Package config loads and compiles an operator's folder.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/interlock/interlock/internal/embedding"
	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/secret"
	"github.com/interlock/interlock/internal/source"
)

const (
	// File is the name of the folder's main file.
	File = "interlock.yaml"
	// FirstFormat and Format are the oldest and the newest version of the folder's layout and rules.
	FirstFormat, Format = 1, 2
)

// ErrNoFolder means that a directory is not an operator's folder.
var ErrNoFolder = errors.New("there is no " + File)

// Settings is interlock.yaml.
type Settings struct {
	Format int `yaml:"format"`
	Bus    Bus `yaml:"bus"`
	Ledger struct {
		// Postgres refers to a connection URL. By default the ledger is data/ledger.db, which only one machine can share.
		Postgres secret.Ref `yaml:"postgres"`
	} `yaml:"ledger"`
	// Screen switches the injection screen. The default is true.
	Screen bool `yaml:"screen"`
	// Embeddings replaces the embedded intent model with an OpenAI-compatible endpoint.
	Embeddings *Endpoint `yaml:"embeddings"`
	// Planner is the language model that proposes skills. By default none is asked.
	Planner   *Planner `yaml:"planner"`
	Telemetry struct {
		// OTLPEndpoint is the base URL of a collector. By default OTEL_EXPORTER_OTLP_ENDPOINT decides.
		OTLPEndpoint string `yaml:"otlp_endpoint"`
	} `yaml:"telemetry"`
	Users     Users     `yaml:"users"`
	Console   Console   `yaml:"console"`
	Knowledge Knowledge `yaml:"knowledge"`
	Channels  Listener  `yaml:"channels"`
}

// An Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	URL    string     `yaml:"url"`
	Model  string     `yaml:"model"`
	APIKey secret.Ref `yaml:"api_key"`
}

func (e *Endpoint) check(at source.Node) {
	checkURL(at.Key("url"), e.URL)
	if e.APIKey != "" {
		at.Key("api_key").Check(e.APIKey.Check())
	}
}

// Key resolves the endpoint's key, which is empty if it has none.
func (e *Endpoint) Key(dir string) (string, error) {
	if e.APIKey == "" {
		return "", nil
	}
	return e.APIKey.Resolve(dir)
}

// A Config is a whole folder, compiled.
type Config struct {
	Settings
	// Dir is the folder's absolute path.
	Dir     string
	Tenants map[string]*Tenant
	// MetricsPort is the first of the ports that `up` gives its services, one each. By default they take any.
	MetricsPort int
}

// Path returns the absolute form of a path that is given from the folder.
func (c *Config) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}

// IntentOptions returns the options for the intent model that interlock.yaml chooses.
func (c *Config) IntentOptions() (options intent.Options, err error) {
	if c.Embeddings == nil {
		return options, nil
	}
	key, err := c.Embeddings.Key(c.Dir)
	return intent.Options{Embedder: embedding.NewRemote(c.Embeddings.URL, c.Embeddings.Model, key)}, err
}

// Load compiles the folder. Mistakes in it come back together, as source.Problems.
func Load(dir string) (*Config, error) { return load(dir, (*loader).tenant) }

// LoadEdge reads interlock.yaml and each tenant.yaml, which is enough to take tickets and hand them to people.
func LoadEdge(dir string) (*Config, error) {
	return load(dir, func(l *loader, t *Tenant) { l.basics(t) })
}

// LoadSettings reads only interlock.yaml and the tenants' names, so that a mistake
// in a skill can't stand between an operator and the audit log. With source.Problems, it returns what it could read.
func LoadSettings(dir string) (*Config, error) { return load(dir, func(*loader, *Tenant) {}) }

func load(dir string, tenant func(*loader, *Tenant)) (*Config, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &loader{files: os.DirFS(dir), config: &Config{Dir: dir, Tenants: map[string]*Tenant{}}}
	if _, err := fs.Stat(l.files, File); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s; name the folder with -C, or make one with `interlock init DIR`", ErrNoFolder, dir)
	}
	l.tenantNames()
	l.settings()
	for _, t := range l.config.Tenants {
		tenant(l, t)
	}
	return l.config, l.problems.Err()
}

// A name of a tenant or user goes into subjects, stream names and file names.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const plainNameRule = "may hold only lower-case letters, digits, - and _"

func (l *loader) tenantNames() {
	entries, err := fs.ReadDir(l.files, "tenants")
	l.problems.File("tenants").Check(err)
	for _, entry := range entries {
		name := entry.Name()
		if info, err := fs.Stat(l.files, "tenants/"+name); err != nil || !info.IsDir() || name[0] == '.' {
			continue
		}
		if !plainName.MatchString(name) || name == "interlock" {
			l.problems.File("tenants/"+name).Errorf("a tenant's name %s, and can't be \"interlock\"", plainNameRule)
			continue
		}
		l.config.Tenants[name] = &Tenant{Name: name}
	}
}

func (l *loader) settings() {
	s := &l.config.Settings
	*s = Settings{Screen: true, Bus: defaultBus}
	s.Console.Listen, s.Channels.Listen = "127.0.0.1:7400", "127.0.0.1:8420"
	clean := l.problems.File(File).Watch()
	at := l.document(File)
	defer func() { s.Bus.URL = cmp.Or(s.Bus.URL, at.Key("bus").Key("url").Text()) }() // the halt must find the bus despite other mistakes
	if !at.Decode(s) || !clean() {
		return
	}
	if s.Format < FirstFormat || s.Format > Format {
		at.Key("format").Errorf("this release reads `format: %d`, and the older `format: %d`", Format, FirstFormat)
	}
	s.Bus.check(at.Key("bus"))
	if s.Ledger.Postgres != "" {
		at.Key("ledger").Key("postgres").Check(s.Ledger.Postgres.Check())
	}
	if s.Telemetry.OTLPEndpoint != "" {
		checkURL(at.Key("telemetry").Key("otlp_endpoint"), s.Telemetry.OTLPEndpoint)
	}
	if s.Embeddings != nil {
		s.Embeddings.check(at.Key("embeddings"))
	}
	if s.Planner != nil {
		s.Planner.check(at.Key("planner"))
	}
	s.Knowledge.check(at.Key("knowledge"))
	s.Channels.check(at.Key("channels"))
	s.Console.check(at.Key("console"))
	s.Users.check(at.Key("users"), l.config.Tenants)
}

func checkURL(at source.Node, text string) {
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		at.Errorf("give a URL that starts with http:// or https://")
	}
}
