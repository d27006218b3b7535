package tool

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// HTTP is the request of an http tool. In its values, ":name" stands for a parameter.
type HTTP struct {
	API string `yaml:"api"`
	// Method is GET for a low tool, and by default POST for a write.
	Method string            `yaml:"method"`
	Path   string            `yaml:"path"`
	Query  map[string]string `yaml:"query"`
	Form   map[string]string `yaml:"form"`
	JSON   map[string]any    `yaml:"json"`
	// Idempotency says that the API makes a write once per key. Without it there is one attempt.
	Idempotency *struct {
		// Header carries the key. The default is Idempotency-Key.
		Header string `yaml:"header"`
		// Lifetime is how long the API remembers one.
		Lifetime string `yaml:"lifetime"`
	} `yaml:"idempotency"`
}

// pathParameter matches a ":name" in a path, and the "::" that stands for a colon.
var pathParameter = regexp.MustCompile(`::|:[a-z][a-z0-9_]*`)

// compileHTTP returns the declaration of the API that the tool calls.
// It writes the defaults into spec.HTTP, so they are part of the tool's version.
func (t *Tool) compileHTTP(spec Spec, apis map[string]API) API {
	at := t.At.Key("http")
	request := spec.HTTP
	name, api, _ := chooseBackend(at, "api", request.API, apis)
	request.API = name
	t.HTTP = request
	t.decimals = api.Decimals

	t.compileMethod(at.Key("method"))
	if !strings.HasPrefix(request.Path, "/") || strings.ContainsAny(request.Path, "?#{} ") {
		at.Key("path").Errorf("give a path such as /orders/:order_id; the host is the API's, and the query goes under `query`")
	}
	if request.Form != nil && request.JSON != nil {
		at.Errorf("a request has a `form` or a `json` body, not both")
	}
	if request.Idempotency != nil {
		t.compileIdempotency(at.Key("idempotency"), api)
	}
	inPath := references(pathParameter.FindAllString(request.Path, -1))
	for _, name := range inPath {
		if t.Params[name].Type.IsList() {
			at.Key("path").Errorf("the list :%s can't be part of a path; send it in the query or the body", name)
		}
	}
	sent := slices.Concat(inPath, references(request.Query, request.Form, request.JSON))
	t.compileRemote(spec, api.Auth, api.Dedicated, inPath, sent)
	return api
}

// compileMethod checks that the method fits the tool's risk, and sets its default.
func (t *Tool) compileMethod(at yamlfile.Node) {
	request := t.HTTP
	request.Method = strings.ToUpper(request.Method)
	if !t.Writes() {
		request.Method = cmp.Or(request.Method, http.MethodGet)
		hasWriteSettings := request.Form != nil || request.JSON != nil || request.Idempotency != nil
		if request.Method != http.MethodGet || hasWriteSettings {
			at.Errorf("a low tool only reads: make this a GET with no body, or raise the risk")
		}
		return
	}
	request.Method = cmp.Or(request.Method, http.MethodPost)
	writeMethods := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	if !slices.Contains(writeMethods, request.Method) {
		at.Errorf("a write is one of %s; clients and proxies repeat a GET by themselves", strings.Join(writeMethods, ", "))
	}
}

func (t *Tool) compileIdempotency(at yamlfile.Node, api API) {
	idempotency := t.HTTP.Idempotency
	idempotency.Header = cmp.Or(idempotency.Header, "Idempotency-Key")
	apiHeaders := slices.AppendSeq([]string{api.Auth.Header}, maps.Keys(api.Headers))
	for _, header := range apiHeaders {
		if strings.EqualFold(header, idempotency.Header) {
			at.Errorf("tenant.yaml sets %s for the whole API, which would give every write one key; remove it there", header)
		}
	}
	t.RepeatWithin = at.Key("lifetime").Duration(idempotency.Lifetime)
}

// Path returns an http tool's path, escaped. A value that could reach outside its segment, such as "..", fails the call.
func (values Values) Path() (path string, err error) {
	path = pathParameter.ReplaceAllStringFunc(values.call.Tool.HTTP.Path, func(reference string) string {
		if reference == "::" {
			return ":"
		}
		v := values.bindings[reference[1:]]
		text := fmt.Sprint(v)
		// Proxies and frameworks decode before they route, so escaping a slash is not enough.
		if v == nil || strings.Trim(text, ". ") == "" || strings.ContainsAny(text, `/\;%`) {
			err = values.call.Failf("the value of %s can't be part of a path", reference)
		}
		return url.PathEscape(text)
	})
	return path, err
}
