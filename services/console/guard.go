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

// answersTo guards against DNS rebinding: it refuses any host name that a stranger could point at the console.
// Any IP address passes, so that tunnels work.
func (c *console) answersTo(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	_, err := netip.ParseAddr(name)
	isAddress := err == nil
	return isAddress || name == "localhost" || name == strings.ToLower(c.base.Hostname())
}

// localPath returns next if it is a tenant's page on the console, and otherwise "/". Anyone may have chosen next, in a link.
func localPath(next string) string {
	target, err := url.Parse(next)
	if err != nil {
		return "/"
	}
	isTenantPage := target.Scheme == "" && strings.HasPrefix(next, "/t/")
	mayEscape := strings.Contains(target.Path, "..") || strings.Contains(next, `\`) // browsers read a backslash as a slash
	if !isTenantPage || mayEscape {
		return "/"
	}
	return target.RequestURI()
}
