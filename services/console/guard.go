package console

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; " +
		"base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// guard keeps other sites from reading the console, acting through it or running code in it.
func (c *console) guard(next http.Handler) http.Handler {
	next = http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(next), limit.FormBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		if !c.answersTo(r.Host) {
			http.Error(w, "The console doesn't answer to this name; see console.url in interlock.yaml.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// answersTo refuses any name that a stranger's DNS could point here. An address is not a name, so tunnels work.
func (c *console) answersTo(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || name == strings.ToLower(c.base.Hostname())
}

// localPath returns a path on the console, for a redirect that someone else may have chosen.
func localPath(next string) string {
	if u, err := url.Parse(next); err == nil && u.Scheme == "" && strings.HasPrefix(next, "/t/") && !strings.Contains(u.Path, "..") && !strings.Contains(next, `\`) {
		return u.RequestURI()
	}
	return "/"
}
