package harness

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// Console returns the address of the running console.
func (s *Shop) Console(t testing.TB) string {
	t.Helper()
	return strings.TrimSpace(s.Read(t, "data/console.url"))
}

// Link returns a user's sign-in link, as `interlock console` prints it.
func (s *Shop) Link(t testing.TB, user string) string {
	t.Helper()
	return Rows[struct{ Link string }](t, s, "console", "--as", user)[0].Link
}

// A Visitor uses the console over plain HTTP. It keeps cookies and follows redirects, as a browser does.
type Visitor struct {
	// Header is added to each request.
	Header http.Header
	base   string
	client *http.Client
	proof  string
}

// Stranger returns a visitor who is not signed in.
func (s *Shop) Stranger(t testing.TB) *Visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	Check(t, err)
	return &Visitor{Header: http.Header{}, base: s.Console(t), client: &http.Client{Jar: jar, Timeout: Patience}}
}

// SignIn returns a visitor who has followed a user's link.
func (s *Shop) SignIn(t testing.TB, user string) *Visitor {
	t.Helper()
	_, secret, _ := strings.Cut(s.Link(t, user), "#")
	v := s.Stranger(t)
	v.Post(t, "/signin", "token", secret).Is(t, http.StatusOK, "Overview")
	return v
}

// A Page is the console's last answer to a request.
type Page struct {
	Status     int
	Path, Body string
	Header     http.Header
}

// Get asks for a path on the console.
func (v *Visitor) Get(t testing.TB, path string) Page {
	t.Helper()
	return v.send(t, http.MethodGet, path, "")
}

// Post sends names and values as a form, with the proof from the last page that had one unless they give their own.
func (v *Visitor) Post(t testing.TB, path string, fields ...string) Page {
	t.Helper()
	form := url.Values{"proof": {v.proof}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return v.send(t, http.MethodPost, path, form.Encode())
}

// Await asks for a page until it shows the phrase, since the audit log follows events by a moment.
func (v *Visitor) Await(t testing.TB, path, phrase string) (p Page) {
	t.Helper()
	Await(t, path+" to show "+phrase, func() bool {
		p = v.Get(t, path)
		return strings.Contains(p.Text(), phrase)
	})
	return p
}

// Clone returns a visitor with a copy of the cookies.
func (v *Visitor) Clone(t testing.TB) *Visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	Check(t, err)
	base, err := url.Parse(v.base)
	Check(t, err)
	jar.SetCookies(base, v.client.Jar.Cookies(base))
	return &Visitor{v.Header.Clone(), v.base, &http.Client{Jar: jar, Timeout: Patience}, v.proof}
}

func (v *Visitor) send(t testing.TB, method, path, body string) Page {
	t.Helper()
	request, err := http.NewRequest(method, v.base+path, strings.NewReader(body))
	Check(t, err)
	maps.Copy(request.Header, v.Header)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if host := v.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := v.client.Do(request)
	Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Check(t, err)
	p := Page{response.StatusCode, response.Request.URL.Path, string(text), response.Header}
	if proof := p.Field("proof"); proof != "" {
		v.proof = proof
	}
	return p
}

// Field returns the value of the page's first control with a name.
func (p Page) Field(name string) string {
	if match := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(p.Body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

var tag = regexp.MustCompile(`<[^>]*>`)

// Text returns what a person reads, with single spaces.
func (p Page) Text() string {
	return html.UnescapeString(strings.Join(strings.Fields(tag.ReplaceAllString(p.Body, " ")), " "))
}

// Is ends the test unless the page has the status, and fails it unless its text holds each of the phrases.
func (p Page) Is(t testing.TB, status int, phrases ...string) Page {
	t.Helper()
	if p.Status != status {
		t.Fatalf("%s has status %d, want %d:\n%.1000s", p.Path, p.Status, status, p.Text())
	}
	Contains(t, p.Text(), phrases...)
	return p
}
