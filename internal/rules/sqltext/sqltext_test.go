package sqltext_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/sqltext"
)

func ExampleParse() {
	statements, _ := sqltext.Parse("UPDATE t SET a = :a WHERE b = :b OR c = :a; -- :c\nSELECT ':d;'")
	for _, s := range statements {
		fmt.Println(s.Text, s.Params, s.OnlyReads())
	}
	// Output:
	// UPDATE t SET a = $1 WHERE b = $2 OR c = $1 [a b] false
	// SELECT ':d;' [] true
}

var params = map[string][]string{
	"SELECT :a, :b, :a":              {"a", "b"},
	"SELECT 1 LIMIT:a":               {"a"},
	"SELECT '--', :a, '/*'":          {"a"},
	"SELECT 1 /* ' */ + :a -- '":     {"a"},
	"SELECT 1 AS [it's], :a":         {"a"},
	"SELECT 1 -- :tenant":            nil,
	"SELECT 1 /* :tenant */":         nil,
	"SELECT 'it''s :tenant'":         nil,
	`SELECT 1 AS ":tenant"`:          nil,
	"SELECT 1 AS `:tenant`":          nil,
	"SELECT 1 AS [:tenant]":          nil,
	"SELECT a::tenant, b @@c FROM t": nil,
}

func TestParametersAreOnlyThoseTheDatabaseSees(t *testing.T) {
	for text, want := range params {
		if got, err := sqltext.Parse(text); err != nil || len(got) != 1 || !slices.Equal(got[0].Params, want) {
			t.Errorf("%s: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestTheOtherDialect(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT ARRAY[:a, :b], tags[1:2]`:    "[a b]",
		`SELECT data ? :a, bits #mask`:       "[a]",
		`SELECT E'it\'s :tenant', :a`:        "[a]",
		`SELECT e'a''\' :tenant', '\', :a`:   "[a]",
		`SELECT 1 WHERE a LIKE'\' OR b = :a`: "[a]",
		`SELECT E'a\'`:                       "never closed",
		`SELECT $$ :tenant $$`:               "as :name",
	} {
		got, err := sqltext.ParsePostgres(text)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprint(got[0].Params) != want {
			t.Errorf("%s: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestAParameterNeverJoinsAName(t *testing.T) {
	db := sqldb.OpenSQLite(t.TempDir()+"/test.db", sqldb.Create)
	defer db.Close()
	for text, valid := range map[string]bool{"SELECT 1 LIMIT:n": true, "SELECT 1 AS x:tenant": false, "SELECT 1 AS €:tenant": false} {
		statements, err := sqltext.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := db.ExecContext(t.Context(), statements[0].Text, 1); (err == nil) != valid {
			t.Errorf("%s: SQLite says %v", statements[0].Text, err)
		}
	}
}

func TestParseProblems(t *testing.T) {
	for want, texts := range map[string][]string{
		"never closed":     {"SELECT 'a", `SELECT "a`, "SELECT `a", "SELECT [a", "SELECT /* a"},
		"as :name":         {"SELECT ?", "SELECT ?1", "SELECT $1", "SELECT $a", "SELECT @a", "SELECT #a", "SELECT :1"},
		"no SQL statement": {"", " ; ;", "-- SELECT 1"},
		"NUL":              {"SELECT * FROM t \x00 WHERE tenant = :tenant"},
	} {
		for _, text := range texts {
			if _, err := sqltext.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestWhatAStatementDoes(t *testing.T) {
	type does struct{ onlyReads, onlyTouchesRows, givesRows bool }
	for text, want := range map[string]does{
		"/* first */ select 'DELETE', updated, [update] from t":               {true, true, true},
		"WITH x AS (SELECT 1) SELECT * FROM x":                                {true, true, true},
		"WITH x AS (SELECT 1) delete FROM t":                                  {false, true, false},
		"WITH x AS (SELECT 1) REPLACE INTO t VALUES (1)":                      {false, true, false},
		"UPDATE t SET a = 'RETURNING'":                                        {false, true, false},
		"INSERT INTO t VALUES (1) returning a":                                {false, true, true},
		"WITH u AS (DELETE FROM t RETURNING a) INSERT INTO v SELECT a FROM u": {false, true, false},
		"WITH u AS (DELETE FROM t RETURNING a) SELECT a FROM u":               {false, true, true},
		"ATTACH 'other.db' AS other":                                          {},
		"VACUUM INTO 'copy.db'":                                               {},
		"PRAGMA query_only = 0":                                               {},
		"COMMIT":                                                              {},
	} {
		statements, err := sqltext.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if s := statements[0]; (does{s.OnlyReads(), s.OnlyTouchesRows(), s.GivesRows()}) != want {
			t.Errorf("%s: want %+v", text, want)
		}
	}
}

// FuzzParse checks that what goes to the database is one statement, and the one that was judged.
func FuzzParse(f *testing.F) {
	for text := range params {
		f.Add(text)
	}
	f.Add("SELECT 1 AS [']; DELETE FROM t; SELECT 1 AS [']")
	f.Fuzz(func(t *testing.T, text string) {
		statements, _ := sqltext.Parse(text)
		for _, s := range statements {
			again, err := sqltext.Parse(strings.ReplaceAll(s.Text, "$", " :p"))
			if err != nil || len(again) != 1 || len(again[0].Params) != len(s.Params) || again[0].OnlyReads() != s.OnlyReads() {
				t.Errorf("%q gave %+v, which reads back as %+v, %v", text, s, again, err)
			}
		}
	})
}
