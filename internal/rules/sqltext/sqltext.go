// Package sqltext reads just enough of an operator's SQL to bind its named parameters
// and to see that it only reads. That check only gives an early error: what enforces it is
// that a read runs on a read-only connection.
package sqltext

import (
	"slices"
)

// A Statement is one SQL statement, with each :name replaced by $1, $2 and so on.
type Statement struct {
	Text string
	// Params holds the name behind $1, $2 and so on.
	Params []string

	words []string // the tokens in upper case, without comments and parameters; a quoted text is one token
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
	verb := ""
	depth := 0 // of parentheses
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
