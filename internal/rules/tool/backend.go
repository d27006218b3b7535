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

// Credentials come in pairs, so that whatever only reads never holds the means to write.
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
	// Env is the variable in which a command gets it.
	Env string `yaml:"env"`
}

// Check records the mistakes in the declarations, which are at the given node.
func (b Backends) Check(at yamlfile.Node) {
	for name, d := range b.Databases {
		at := at.Key("databases").Key(name)
		if (d.SQLite == "") == (d.Postgres == nil) || d.Postgres != nil && d.Postgres.Read == "" {
			at.Errorf("say where the database is: `sqlite: PATH`, or `postgres: { read: env:NAME, write: env:NAME }`")
		} else if d.Postgres != nil {
			d.Postgres.check(at.Key("postgres"))
		}
	}
	for name, api := range b.APIs {
		at := at.Key("apis").Key(name)
		checkURL(at.Key("url"), api.URL)
		api.Auth.check(at.Key("auth"))
		checkDecimals(at.Key("currency_decimals"), api.Decimals)
		for header := range api.Headers {
			if strings.EqualFold(header, "Authorization") {
				at.Key("headers").Key(header).Errorf("secrets don't belong in configuration; use `auth`")
			}
		}
	}
	for name, s := range b.Servers {
		at := at.Key("mcp_servers").Key(name)
		s.Auth.check(at.Key("auth"))
		checkDecimals(at.Key("currency_decimals"), s.Decimals)
		switch hasSecret := s.Auth.Credentials != (Credentials{}); {
		case (s.URL == "") == (len(s.Command) == 0):
			at.Errorf("an MCP server has either a `url` or a `command`")
		case s.URL != "":
			checkURL(at.Key("url"), s.URL)
		case hasSecret && s.Auth.Env == "":
			at.Key("auth").Errorf("name the variable in which the command gets its secret: `env: NAME`")
		}
	}
}

func (c Credentials) check(at yamlfile.Node) {
	for key, ref := range map[string]secret.Ref{"read": c.Read, "write": c.Write} {
		if ref != "" {
			at.Key(key).Check(ref.Check())
		}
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
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		at.Errorf("give a URL that starts with https:// or http://")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		at.Errorf("the URL ends with its path; secrets go in `auth`, and a query in the tool")
	}
}

// choose returns the named back end, or the only one of its kind if no name is given.
func choose[B any](at yamlfile.Node, key, name string, declared map[string]B) (string, B, bool) {
	if name == "" && len(declared) == 1 {
		name = slices.Collect(maps.Keys(declared))[0]
	}
	backend, ok := declared[name]
	if !ok {
		at.Key(key).Errorf("`%s` must name one of those in tenant.yaml: %s", key, yamlfile.Choices(declared))
	}
	return name, backend, ok
}
