package sqltext

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A dialect is how one database splits a statement into tokens.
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
		token:            regexp.MustCompile(commentOrQuote + "`[^`]*`" + `|\[[^\]]*\]|::|@@|[:@#]?[\pL_][\pL\pN_]*|/\*|\$\w*|:\d+|.`),
		unclosed:         regexp.MustCompile("^(['\"`[]|/\\*)$"),
		foreignParameter: regexp.MustCompile(`^([?$]|[@#][\pL_]|:\d)`),
	}
	// In PostgreSQL, brackets hold arrays, ? is an operator, and a backslash escapes in E'text'.
	postgres = dialect{
		token:            regexp.MustCompile(commentOrQuote + `[eE]'(?:[^'\\]|\\.|'')*'|[eE]'|::|:?[\pL_][\pL\pN_]*|/\*|\$\w*|.`),
		unclosed:         regexp.MustCompile(`^([eE]?'|"|/\*)$`),
		foreignParameter: regexp.MustCompile(`^\$`),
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
	for _, token := range append(d.token.FindAllString(text, -1), ";") {
		switch {
		case token == ";":
			current.Text = strings.TrimSpace(string(out))
			if current.Text != "" {
				all = append(all, current)
			}
			current = Statement{}
			out = nil
			continue
		case d.unclosed.MatchString(token):
			return nil, fmt.Errorf("a %s is never closed", token)
		case d.foreignParameter.MatchString(token):
			return nil, fmt.Errorf("write parameters as :name, not as %s", token)
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
			token = " "
		case token[0] == ':' && len(token) > 1 && token != "::":
			token = current.placeholder(token[1:])
			if len(out) > 0 && !strings.ContainsRune(" \t\n(,=<>", rune(out[len(out)-1])) {
				token = " " + token // a name may hold a $, so $1 must not touch the word before it
			}
		case strings.TrimSpace(token) != "":
			current.words = append(current.words, strings.ToUpper(token))
		}
		out = append(out, token...)
	}
	if len(all) == 0 {
		return nil, errors.New("there is no SQL statement here")
	}
	return all, nil
}

// placeholder returns the $n of a named parameter, which is the same wherever the name appears.
func (s *Statement) placeholder(name string) string {
	if !s.Uses(name) {
		s.Params = append(s.Params, name)
	}
	return fmt.Sprintf("$%d", slices.Index(s.Params, name)+1)
}
