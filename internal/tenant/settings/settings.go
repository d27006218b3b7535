// Package settings reads interlock.yaml, which holds what all tenants share, and the names of the tenants.
// It reads no tenant's files, so a mistake in a skill can't stand between an operator and the halt or the audit log.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

const (
	// File is the name of the folder's main file.
	File = "interlock.yaml"
	// FirstFormat and Format are the oldest and the newest version of the folder's layout and rules.
	FirstFormat, Format = 1, 2
)

// ErrNoFolder means that a directory is not an operator's folder.
var ErrNoFolder = errors.New("there is no " + File)

// Settings is interlock.yaml, and where it was found.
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

	// Dir is the absolute path of the operator's folder.
	Dir string `yaml:"-"`
	// TenantNames lists the folders in tenants/, in order.
	TenantNames []string `yaml:"-"`
	// MetricsPort is the first of the ports that `up` gives its services, one each. By default they take any.
	MetricsPort int `yaml:"-"`
}

// An Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	URL    string     `yaml:"url"`
	Model  string     `yaml:"model"`
	APIKey secret.Ref `yaml:"api_key"`
}

func (e *Endpoint) check(at yamlfile.Node) {
	CheckURL(at.Key("url"), e.URL)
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

// Load reads a folder's settings. Mistakes come back together, as yamlfile.Problems, beside what could be read.
func Load(dir string) (*Settings, error) {
	var problems yamlfile.Problems
	s, err := Read(dir, &problems)
	if err != nil {
		return nil, err
	}
	return s, problems.Err()
}

// Read is Load for a caller that goes on to read more of the folder, and reports all mistakes at once.
func Read(dir string, problems *yamlfile.Problems) (*Settings, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding the folder: %w", err)
	}
	folder := yamlfile.Folder{Files: os.DirFS(dir), Problems: problems}
	if _, err := fs.Stat(folder.Files, File); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s; name the folder with -C, or make one with `interlock init DIR`", ErrNoFolder, dir)
	}
	s := &Settings{Screen: true, Bus: defaultBus, Dir: dir, TenantNames: tenantNames(folder)}
	s.Console.Listen, s.Channels.Listen = "127.0.0.1:7400", "127.0.0.1:8420"
	clean := problems.File(File).Watch()
	at := folder.Document(File)
	if at.Decode(s) && clean() {
		s.check(at)
	}
	s.Bus.URL = cmp.Or(s.Bus.URL, at.Key("bus").Key("url").Text()) // a halt must find the bus despite other mistakes
	return s, nil
}

// Path returns the absolute form of a path that is given from the folder.
func (s *Settings) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// TenantPath returns a tenant's own folder, from the operator's.
func TenantPath(name string) string { return "tenants/" + name }

// HasTenant reports whether the folder has a tenant of that name.
func (s *Settings) HasTenant(name string) bool { return slices.Contains(s.TenantNames, name) }

// A name of a tenant or user goes into subjects, stream names and file names.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

const plainNameRule = "may hold only lower-case letters, digits, - and _"

func tenantNames(folder yamlfile.Folder) (names []string) {
	entries, err := fs.ReadDir(folder.Files, "tenants")
	folder.Problems.File("tenants").Check(err)
	for _, entry := range entries {
		name := entry.Name()
		if info, err := fs.Stat(folder.Files, TenantPath(name)); err != nil || !info.IsDir() || name[0] == '.' {
			continue
		}
		if !plainName.MatchString(name) || name == "interlock" {
			folder.Problems.File(TenantPath(name)).Errorf("a tenant's name %s, and can't be \"interlock\"", plainNameRule)
			continue
		}
		names = append(names, name)
	}
	return names
}

func (s *Settings) check(at yamlfile.Node) {
	if s.Format < FirstFormat || s.Format > Format {
		at.Key("format").Errorf("this release reads `format: %d`, and the older `format: %d`", Format, FirstFormat)
	}
	s.Bus.check(at.Key("bus"))
	if s.Ledger.Postgres != "" {
		at.Key("ledger").Key("postgres").Check(s.Ledger.Postgres.Check())
	}
	if s.Telemetry.OTLPEndpoint != "" {
		CheckURL(at.Key("telemetry").Key("otlp_endpoint"), s.Telemetry.OTLPEndpoint)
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
	s.checkUsers(at.Key("users"))
}

// CheckURL records a problem unless the text is an HTTP or HTTPS URL.
func CheckURL(at yamlfile.Node, text string) {
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		at.Errorf("give a URL that starts with http:// or https://")
	}
}

// TenantChoices lists the tenants, for a message that says what would have been right.
func (s *Settings) TenantChoices() string { return cmp.Or(strings.Join(s.TenantNames, ", "), "none") }
