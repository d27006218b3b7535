package settings

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// AnyPort is the address of any free port on loopback.
const AnyPort = "127.0.0.1:0"

// Console says where the web pages are, and how people sign in.
type Console struct {
	// Listen is its address. The default is 127.0.0.1:7400; port 0 takes any.
	Listen string `yaml:"listen"`
	// URL is where people reach it, through a proxy. The default is made from Listen.
	URL string `yaml:"url"`
	// OIDC adds single sign-on.
	OIDC *OIDC `yaml:"oidc"`
	// Webhook is told of each new approval.
	Webhook *Webhook `yaml:"webhook"`
}

// OIDC is the console's registration with a provider.
type OIDC struct {
	Issuer   string `yaml:"issuer"`
	ClientID string `yaml:"client_id"`
	// ClientSecret is empty for a public client.
	ClientSecret secret.Ref `yaml:"client_secret"`
}

// A Webhook is a receiver of Standard Webhooks.
type Webhook struct {
	URL    string     `yaml:"url"`
	Secret secret.Ref `yaml:"secret"`
}

func (c *Console) check(at yamlfile.Node) {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		at.Key("listen").Errorf("`listen` is a host and port, such as 127.0.0.1:7400")
	}
	c.URL = strings.TrimSuffix(c.URL, "/")
	if c.URL != "" {
		checkPrivateURL(at.Key("url"), c.URL)
		if u, err := url.Parse(c.URL); err == nil && u.Scheme+"://"+u.Host != c.URL {
			at.Key("url").Errorf("the console needs a host of its own, with no path, such as https://interlock.example.com")
		}
	}
	if o := c.OIDC; o != nil {
		checkPrivateURL(at.Key("oidc").Key("issuer"), o.Issuer)
		if o.ClientID == "" {
			at.Key("oidc").Key("client_id").Errorf("give the `client_id` that the provider has for the console")
		}
		if o.ClientSecret != "" {
			at.Key("oidc").Key("client_secret").Check(o.ClientSecret.Check())
		}
	}
	if w := c.Webhook; w != nil {
		CheckURL(at.Key("webhook").Key("url"), w.URL)
		at.Key("webhook").Key("secret").Check(w.Secret.Check())
	}
}

// checkPrivateURL requires HTTPS beyond this machine, because credentials are sent to the address.
func checkPrivateURL(at yamlfile.Node, text string) {
	u, err := url.Parse(text)
	if err == nil && u.Scheme == "http" && u.Host != "" {
		if ip, _ := netip.ParseAddr(u.Hostname()); ip.IsLoopback() || u.Hostname() == "localhost" {
			return
		}
	}
	if err != nil || u.Scheme != "https" || u.Host == "" {
		at.Errorf("give a URL that starts with https://; http:// is only for this machine")
	}
}
