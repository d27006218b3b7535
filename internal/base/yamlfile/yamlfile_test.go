package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// read returns each document's `m` mapping, or else the problems.
func read(content string) string {
	text, err := yamlfile.ReadText(fstest.MapFS{"f.yaml": {Data: []byte(content)}}, "f.yaml")
	if err != nil {
		return err.Error()
	}
	var problems yamlfile.Problems
	var all []map[string]string
	for _, doc := range problems.Parse("f.yaml", text) {
		var spec struct {
			M, A, B map[string]string
			N       int
		}
		doc.Decode(&spec)
		all = append(all, spec.M)
	}
	if err := problems.Err(); err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(fmt.Sprint(all), "map", "")
}

var readable = map[string]struct{ text, want string }{
	"byte order mark":         {"\uFEFFm: {k: é}", "[[k:é]]"},
	"UTF-16":                  {"\xff\xfem\x00:\x00 \x00{\x00k\x00:\x00 \x00\xe9\x00}\x00", "[[k:é]]"},
	"CRLF":                    {"m:\r\n  k: |-\r\n    a\r\n    b\r\n", "[[k:a\nb]]"},
	"tabs between words":      {"m:\n  k:\tv\t# why", "[[k:v]]"},
	"numbers as typed":        {"n: 010\nm: {a: 010, b: 1.10, c: 0x1F, d: 1_000, e: 7, 007: f}", "[[007:f a:010 b:1.10 c:0x1F d:1_000 e:7]]"},
	"booleans and dates":      {"m: {a: true, no: yes, d: 2026-01-31}", "[[a:true d:2026-01-31 no:yes]]"},
	"null":                    {"m:", "[[]]"},
	"empty file":              {"", "[]"},
	"only comments":           {"# one\n\n# two", "[]"},
	"empty documents":         {"---\n---\nm: {k: 1}\n---\n---\nm: {k: 2}\n---\n", "[[k:1] [k:2]]"},
	"commented-out document":  {"m: {k: 1}\n---\n# m: {k: 2}\n--- # next\nm: {k: 3}", "[[k:1] [k:3]]"},
	"null document":           {"~\n---\nm: {k: 1}", "[[k:1]]"},
	"directive":               {"%YAML 1.2\n---\nm: {k: 1}\n...\n", "[[k:1]]"},
	"comments among values":   {"m: # why\n  # first\n  k: | # text\n    # kept\n  # last\n  l: 1", "[[k:# kept\n l:1]]"},
	"alias":                   {"a: &x {k: &y v}\nm: *x\nb: {k: *y}", "[[k:v]]"},
	"own key after a merge":   {"a: &x {k: 1, l: 1}\nm:\n  <<: *x\n  k: 2", "[[k:2 l:1]]"},
	"own key before a merge":  {"a: &x {k: 1, l: 1}\nm:\n  k: 2\n  <<: *x", "[[k:2 l:1]]"},
	"the first of two merges": {"a: &x {k: 1}\nb: &y {k: 2, l: 2}\nm:\n  <<: [*x, *y]", "[[k:1 l:2]]"},
}

func TestYAMLAsPeopleSaveAndTypeIt(t *testing.T) {
	for name, c := range readable {
		if got := read(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestProblemsNameFileLineAndFix(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ text, place, fix string }{
		"tab":                    {"m:\n\tk: v", "f.yaml:2:", "indent with spaces"},
		"duplicate key":          {"m: {}\n\nm: {}", "f.yaml:3:", "remove one"},
		"unknown key":            {"m: {}\n---\n# why\nz: 1", "f.yaml:4:", "check its spelling"},
		"unquoted colon":         {"m:\n  k: a ? b : c", "f.yaml:2:", "double quotes"},
		"unquoted template":      {"m:\n  k: {{ a }}", "f.yaml:2:", "double quotes"},
		"unquoted negation":      {"m:\n  k: !paid", "f.yaml:2:", "double quotes"},
		"list for a text":        {"m:\n  k: [a]", "f.yaml:2:", "type string"},
		"alias across documents": {"a: &x {}\n---\nm: *x", "f.yaml:3:", "no &x comes before"},
		"alias of itself":        {"m: &x {k: *x}", "f.yaml:1:", "no &x comes before"},
		"merge of a text":        {"m:\n  <<: text", "f.yaml:2:", "alias of a mapping"},
		"aliases that explode":   {bomb, "f.yaml:", "too large"},
		"Latin-1":                {"m: {k: \xe9}", "", "save it with that encoding"},
		"oversized":              {strings.Repeat("#", limit.FileBytes+1), "", "divide it"},
	} {
		if got := read(c.text); !strings.HasPrefix(got, c.place) || !strings.Contains(got, c.fix) {
			t.Errorf("%s: got %q, want %s … %s", name, got, c.place, c.fix)
		}
	}
}

func TestANodeKeepsTheNearestLine(t *testing.T) {
	doc := new(yamlfile.Problems).Parse("f.yaml", "name: &n x\nsteps: &s\n  - a: 1\n  - b: *n\n")[0]
	second := doc.Key("steps").Index(1)
	if got := fmt.Sprint(second.Key("b"), second.Key("absent"), doc.Key("steps").Index(9), second.Key("b").Text()); got != "f.yaml:4 f.yaml:4 f.yaml:2x" {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text)
	}
	f.Fuzz(func(_ *testing.T, text string) { read(text) })
}
