package tool

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Backends are the systems that a tenant's tools reach, as tenant.yaml declares them.
type Backends struct {
	Databases map[string]Database `yaml:"databases"`
	APIs      map[string]API      `yaml:"apis"`
	Servers   map[string]Server   `yaml:"mcp_servers"`
}

// Credentials come in pairs, so that a service that only reads never holds a secret that can write.
type Credentials struct {
	Read  secret.Ref `yaml:"read"`
	Write secret.Ref `yaml:"write"`
}

// A Database is where sql tools run.
type Database struct {
	// SQLite is a file's path, from the operator's folder.
	SQLite string `yaml:"sqlite"`
	// Postgres holds a connection URL for each role.
	Postgres *Credentials `yaml:"postgres"`
	// Dedicated says that no other tenant's records are in it, so calls needn't use :tenant.
	Dedicated bool `yaml:"dedicated"`
}

// An API is the one host that some http tools may call.
type API struct {
	URL       string            `yaml:"url"`
	Headers   map[string]string `yaml:"headers"`
	Auth      Auth              `yaml:"auth"`
	Dedicated bool              `yaml:"dedicated"`
	// Decimals names the currencies whose minor units it counts differently from ISO 4217.
	Decimals money.Decimals `yaml:"currency_decimals" json:",omitempty"`
}

// A Server speaks MCP, at a URL or as a child process.
type Server struct {
	URL     string   `yaml:"url"`
	Command []string `yaml:"command"`
	// Env is the whole of a command's environment, besides PATH, HOME and its secret.
	Env       map[string]string `yaml:"env"`
	Auth      Auth              `yaml:"auth"`
	Dedicated bool              `yaml:"dedicated"`
	// Decimals names the currencies whose minor units it counts differently from ISO 4217.
	Decimals money.Decimals `yaml:"currency_decimals" json:",omitempty"`
}

// Auth says how a secret is presented. By default it is a bearer token.
type Auth struct {
	Credentials `yaml:",inline"`
	// Header takes the secret as it is, in place of Authorization.
	Header string `yaml:"header"`
	// Env is the variable in which a command gets the secret.
	Env string `yaml:"env"`
}

// Check records the mistakes in the declarations, which are at the given node.
func (b Backends) Check(at yamlfile.Node) {
	for name, database := range b.Databases {
		database.check(at.Key("databases").Key(name))
	}
	for name, api := range b.APIs {
		api.check(at.Key("apis").Key(name))
	}
	for name, server := range b.Servers {
		server.check(at.Key("mcp_servers").Key(name))
	}
}

func (d Database) check(at yamlfile.Node) {
	isSQLite, isPostgres := d.SQLite != "", d.Postgres != nil
	if isSQLite == isPostgres || (isPostgres && d.Postgres.Read == "") {
		at.Errorf("say where the database is: `sqlite: PATH`, or `postgres: { read: env:NAME, write: env:NAME }`")
		return
	}
	if isPostgres {
		d.Postgres.check(at.Key("postgres"))
	}
}

func (a API) check(at yamlfile.Node) {
	checkURL(at.Key("url"), a.URL)
	a.Auth.check(at.Key("auth"))
	checkDecimals(at.Key("currency_decimals"), a.Decimals)
	for header := range a.Headers {
		if strings.EqualFold(header, "Authorization") {
			at.Key("headers").Key(header).Errorf("secrets don't belong in configuration; use `auth`")
		}
	}
}

func (s Server) check(at yamlfile.Node) {
	s.Auth.check(at.Key("auth"))
	checkDecimals(at.Key("currency_decimals"), s.Decimals)
	hasURL, hasCommand := s.URL != "", len(s.Command) > 0
	hasSecret := s.Auth.Credentials != Credentials{}
	switch {
	case hasURL == hasCommand:
		at.Errorf("an MCP server has either a `url` or a `command`")
	case hasURL:
		checkURL(at.Key("url"), s.URL)
	case hasSecret && s.Auth.Env == "":
		at.Key("auth").Errorf("name the variable in which the command gets its secret: `env: NAME`")
	}
}

func (c Credentials) check(at yamlfile.Node) {
	if c.Read != "" {
		at.Key("read").Check(c.Read.Check())
	}
	if c.Write != "" {
		at.Key("write").Check(c.Write.Check())
	}
}

func checkDecimals(at yamlfile.Node, decimals money.Decimals) {
	for written, n := range decimals {
		at := at.Key(string(written))
		switch currency, err := money.ParseCurrency(string(written)); {
		case err != nil:
			at.Check(err)
		case currency != written:
			at.Errorf("write the currency in capitals: %s", currency)
		case n < 0 || n > money.MaxDecimals:
			at.Errorf("give a number of decimals from 0 to %d", money.MaxDecimals)
		}
	}
}

func checkURL(at yamlfile.Node, text string) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		at.Errorf("give a URL that starts with https:// or http://")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		at.Errorf("the URL ends with its path; secrets go in `auth`, and a query in the tool")
	}
}

// chooseBackend returns the named back end, or the only one of its kind if no name is given.
func chooseBackend[B any](at yamlfile.Node, key, name string, declared map[string]B) (string, B, bool) {
	if name == "" && len(declared) == 1 {
		name = slices.Collect(maps.Keys(declared))[0]
	}
	backend, ok := declared[name]
	if !ok {
		at.Key(key).Errorf("`%s` must name one of those in tenant.yaml: %s", key, yamlfile.Choices(declared))
	}
	return name, backend, ok
}
