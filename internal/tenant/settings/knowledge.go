package settings

import (
	"net/url"
	"strconv"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Knowledge says where documents are searched.
type Knowledge struct {
	// Qdrant names a server. By default each service indexes the tenants' folders in its memory.
	Qdrant *Qdrant `yaml:"qdrant"`
}

// Qdrant is one collection, which all tenants share.
type Qdrant struct {
	// URL is the gRPC endpoint; https means TLS. The default port is 6334.
	URL string `yaml:"url"`
	// Collection is created by the first sync. The default is "interlock".
	Collection string `yaml:"collection"`
	// APIKey may write, and only `knowledge sync` resolves it. By default no key is sent.
	APIKey secret.Ref `yaml:"api_key"`
	// ReadOnlyAPIKey is the key for searches, which never fall back on APIKey.
	ReadOnlyAPIKey secret.Ref `yaml:"read_only_api_key"`
}

// check also fills in the defaults.
func (k Knowledge) check(at yamlfile.Node) {
	q := k.Qdrant
	if q == nil {
		return
	}
	at = at.Key("qdrant")
	checkQdrantURL(at.Key("url"), q.URL)
	if q.Collection == "" {
		q.Collection = "interlock"
	}
	if !plainName.MatchString(q.Collection) {
		at.Key("collection").Errorf("a collection's name %s", plainNameRule)
	}
	if q.ReadOnlyAPIKey != "" {
		at.Key("read_only_api_key").Check(q.ReadOnlyAPIKey.Check())
	}
	if q.APIKey == "" {
		return
	}
	valid := at.Key("api_key").Check(q.APIKey.Check())
	if valid && (q.ReadOnlyAPIKey == "" || q.ReadOnlyAPIKey == q.APIKey) {
		at.Key("read_only_api_key").Errorf("the services must not hold a key that writes; give them a separate `read_only_api_key`")
	}
}

func checkQdrantURL(at yamlfile.Node, text string) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !isHTTP(u) {
		at.Errorf("give a URL that starts with http:// or https://, such as https://qdrant.example.com:6334")
		return
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case u.User != nil:
		at.Errorf("secrets don't belong in configuration; use `api_key` and `read_only_api_key`")
	case (u.Path != "" && u.Path != "/") || u.RawQuery != "" || u.Fragment != "":
		at.Errorf("end the URL after its host and port")
	case u.Port() != "" && (err != nil || port == 0):
		at.Errorf("a port runs from 1 to 65535")
	case port == 6333:
		at.Errorf("6333 is Qdrant's REST port; give its gRPC port, usually 6334")
	}
}
