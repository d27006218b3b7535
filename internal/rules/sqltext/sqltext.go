// Package sqltext reads just enough of an operator's SQL to bind its named parameters
// and to see that it only reads. The database, opened read-only, has the last word.
package sqltext

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Statement is one SQL statement, with each :name replaced by $1, $2 and so on.
type Statement struct {
	Text   string
	Params []string

	words []string // in upper case, outside quotes and comments
}

// A dialect is how one database cuts up a statement.
type dialect struct {
	token *regexp.Regexp
	// unclosed matches the token that is left of a quote or comment with no end.
	unclosed *regexp.Regexp
	// foreignParameter matches the other ways in which the database spells a parameter.
	foreignParameter *regexp.Regexp
}

const commentOrQuote = `(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`

var (
	// In SQLite, [brackets] and `backticks` quote names too.
	sqlite = dialect{
		regexp.MustCompile(commentOrQuote + "`[^`]*`" + `|\[[^\]]*\]|::|@@|[:@#]?[\pL_][\pL\pN_]*|/\*|\$\w*|:\d+|.`),
		regexp.MustCompile("^(['\"`[]|/\\*)$"),
		regexp.MustCompile(`^([?$]|[@#][\pL_]|:\d)`),
	}
	// In PostgreSQL, brackets hold arrays, ? is an operator, and a backslash escapes in E'text'.
	postgres = dialect{
		regexp.MustCompile(commentOrQuote + `[eE]'(?:[^'\\]|\\.|'')*'|[eE]'|::|:?[\pL_][\pL\pN_]*|/\*|\$\w*|.`),
		regexp.MustCompile(`^([eE]?'|"|/\*)$`),
		regexp.MustCompile(`^\$`),
	}
)

// Parse splits SQLite's SQL at its semicolons.
func Parse(text string) ([]Statement, error) { return sqlite.parse(text) }

// ParsePostgres does the same for PostgreSQL's.
func ParsePostgres(text string) ([]Statement, error) { return postgres.parse(text) }

func (d dialect) parse(text string) ([]Statement, error) {
	if strings.ContainsRune(text, 0) { // SQLite would read no further
		return nil, errors.New("remove the NUL character")
	}
	var all []Statement
	var current Statement
	var out []byte
	for _, t := range append(d.token.FindAllString(text, -1), ";") {
		switch {
		case t == ";":
			if current.Text = strings.TrimSpace(string(out)); current.Text != "" {
				all = append(all, current)
			}
			current, out = Statement{}, nil
			continue
		case d.unclosed.MatchString(t):
			return nil, fmt.Errorf("a %s is never closed", t)
		case d.foreignParameter.MatchString(t):
			return nil, fmt.Errorf("write parameters as :name, not as %s", t)
		case strings.HasPrefix(t, "--") || strings.HasPrefix(t, "/*"):
			t = " "
		case t[0] == ':' && len(t) > 1 && t != "::":
			if t = current.placeholder(t[1:]); len(out) > 0 && !strings.ContainsRune(" \t\n(,=<>", rune(out[len(out)-1])) {
				t = " " + t // or it would be the end of a name
			}
		case strings.TrimSpace(t) != "":
			current.words = append(current.words, strings.ToUpper(t))
		}
		out = append(out, t...)
	}
	if len(all) == 0 {
		return nil, errors.New("there is no SQL statement here")
	}
	return all, nil
}

func (s *Statement) placeholder(name string) string {
	if !s.Uses(name) {
		s.Params = append(s.Params, name)
	}
	return fmt.Sprintf("$%d", slices.Index(s.Params, name)+1)
}

// Uses reports whether the statement has the named parameter.
func (s Statement) Uses(name string) bool { return slices.Contains(s.Params, name) }

func (s Statement) startsWith(words ...string) bool {
	return len(s.words) > 0 && slices.Contains(words, s.words[0])
}

func (s Statement) contains(words ...string) bool {
	return slices.ContainsFunc(s.words, func(w string) bool { return slices.Contains(words, w) })
}

// OnlyReads reports whether the statement is a query with no write inside it.
func (s Statement) OnlyReads() bool {
	return s.startsWith("SELECT", "WITH", "VALUES") && !s.contains("INSERT", "UPDATE", "DELETE", "MERGE", "INTO")
}

// OnlyTouchesRows reports whether the statement leaves schema, settings and transactions alone.
func (s Statement) OnlyTouchesRows() bool {
	return s.startsWith("SELECT", "WITH", "VALUES", "INSERT", "UPDATE", "DELETE")
}

// GivesRows reports whether the statement has a result.
func (s Statement) GivesRows() bool {
	verb, depth := "", 0
	for _, word := range s.words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > 0: // what a WITH clause returns is not the statement's result
		case word == "RETURNING":
			return true
		case verb == "" && slices.Contains([]string{"SELECT", "VALUES", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE"}, word):
			verb = word
		}
	}
	return s.OnlyTouchesRows() && (verb == "SELECT" || verb == "VALUES")
}
