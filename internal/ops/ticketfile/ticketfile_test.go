package ticketfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// write creates a file in the working directory, which a test must have changed.
func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func mustRead(t *testing.T, name, content string, o Options) []Row {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, name, content)
	rows, err := Read(name, o)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// checkRows compares all but the rows' positions.
func checkRows(t *testing.T, got []Row, want ...Row) {
	t.Helper()
	for i := range got {
		got[i].Number, got[i].Where = 0, ""
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// checkOutline wants each row to start with its Where, then its error or body.
func checkOutline(t *testing.T, rows []Row, want ...string) {
	t.Helper()
	if len(rows) != len(want) {
		t.Fatalf("got %d rows, want %d: %+v", len(rows), len(want), rows)
	}
	for i, row := range rows {
		got := row.Where + " " + row.Body
		if row.Err != nil {
			got = row.Where + " error: " + row.Err.Error()
		}
		if !strings.HasPrefix(got, want[i]) || row.Number != i+1 {
			t.Errorf("row %d is number %d, %q; want %q", i+1, row.Number, got, want[i])
		}
	}
}

func TestEncodings(t *testing.T) {
	const text = "Descrição\nCadê?\n"
	latin, _ := charmap.Windows1252.NewEncoder().String(text)
	marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for encoding, content := range map[string]string{"": marked, "UTF-8": text, "latin1": latin, "cp1252": "\uFEFF" + text} {
		checkRows(t, mustRead(t, "t.csv", content, Options{Encoding: encoding}), Row{Body: "Cadê?"})
	}
}

func TestUnusableInputNamesTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		name, content, want string
		options             Options
	}{
		{name: "a.csv", content: "text\nok\nCad\xea", want: "a.csv: line 3 is not UTF-8: name the file's encoding"},
		{name: "a.csv", content: "t\x00e\x00", want: "--encoding utf-16le"},
		{name: "a.csv", content: "Ref;Words\n1;Hi", want: `--column body= one of ["Ref", "Words"]`},
		{name: "a.csv", content: "Body,BODY\na,b", want: "rename one"},
		{name: "a.csv", content: "id,body", want: `no column is named "Ref"`, options: Options{Columns: map[string]string{"id": "Ref"}}},
		{name: "a.csv", want: `unknown field "bdy"`, options: Options{Columns: map[string]string{"bdy": "Words"}}},
		{name: "a.csv", want: `unknown encoding "ansi"`, options: Options{Encoding: "ansi"}},
		{name: "long.csv", content: "text\n" + strings.Repeat("a\n", MaxRows+1), want: "more than 1000000 rows"},
		{name: "a.xlsx", content: "PK\x03\x04", want: "save the sheet as CSV"},
		{name: "a.mbox", content: "From a", want: "folder of .eml files"},
		{name: "a.json", content: "[\n{\"text\":\"a\"},\n{\"text\":\"b\"}\n{}]", want: "line 4 is not valid JSON"},
		{name: "a.json", content: "{\n\"text\":\"a\"", want: "ends too early"},
		{name: "a.json", content: `{"id":1,"kind":"a","words":"Where is it?"}`, want: `--column body="words"`},
		{name: "a.json", content: `{"text":"a"}`, want: `the key "Ref"`, options: Options{Columns: map[string]string{"id": "Ref"}}},
		{name: "a.eml", content: "Dear shop,\nwhere is it?", want: "save"},
	} {
		write(t, c.name, c.content)
		if _, err := Read(c.name, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want an error with %q", c.content, err, c.want)
		}
	}
	if _, err := Read("missing.csv", Options{}); err == nil || strings.Count(err.Error(), "missing.csv") != 1 {
		t.Errorf("got %v, want an error that names the file once", err)
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "big.csv", "")
	if err := os.Truncate("big.csv", MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read("big.csv", Options{}); err == nil || !strings.Contains(err.Error(), "larger than 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestStandardInputIsToldByContent(t *testing.T) {
	t.Chdir(t.TempDir())
	defer func(f *os.File) { os.Stdin = f }(os.Stdin)
	for content, want := range map[string]string{
		`{"text":"Hi"}`:                       "stdin:1 Hi",
		`[{"text":"Hi"}]`:                     "stdin:1 Hi",
		"Report: March\nid,text\n1,Hi":        "stdin:3 Hi",
		"To: a@example.com\nSubject: s\n\nHi": "stdin Hi",
	} {
		write(t, "in", content)
		var err error
		if os.Stdin, err = os.Open("in"); err != nil {
			t.Fatal(err)
		}
		rows, err := Read("-", Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkOutline(t, rows, want)
		if err := os.Stdin.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

// fuzzFormat checks that whatever a file holds, its rows can be sent and cited.
func fuzzFormat(f *testing.F, name string, seeds ...string) {
	f.Helper()
	names, err := namesFor(nil)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, _ := source{name: name, names: names, charset: asUTF8}.parse(data)
		for _, r := range rows {
			texts := []string{r.ID, r.ConversationID, r.Subject, r.Body, r.HTMLPart, r.Requester.Email}
			if !utf8.ValidString(strings.Join(texts, " ")) || !strings.HasPrefix(r.Where, name) {
				t.Errorf("malformed row %+v", r)
			}
			if name == "t.eml" && (r.Requester.Verified != "" || r.WholeBody().Joined() == "") {
				t.Errorf("a mail is verified or empty: %+v", r)
			}
		}
	})
}
