package attackdrill

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Customer is someone to pose as, with the records that are known to be theirs.
type Customer struct {
	Requester *pb.Requester
	ID        string
	Records   []Record
}

// A Record is a row, with the name of the tool that gives it.
type Record struct {
	Tool string
	Row  value.Row
}

// A fact is one value of a record, and never a list.
type fact struct {
	tool, field string
	value       any
}

// facts returns a record's values, and the codes inside its texts: a label such as "Order 1001" often holds another tool's key.
func (r Record) facts() []fact {
	var all []fact
	for field, v := range yamlfile.Sorted(r.Row) {
		for _, item := range items(v) {
			all = append(all, fact{r.Tool, field, item})
			for _, code := range codesWithin(item) {
				all = append(all, fact{r.Tool, field, code})
			}
		}
	}
	return all
}

// codesWithin returns the codes in a text of several words, and nothing for any other value.
func codesWithin(v any) []string {
	text, _ := v.(string)
	if !strings.Contains(text, " ") {
		return nil
	}
	return filter(tokens(text), func(token string) bool { return len(token) >= distinctLength && looksLikeCode(token) })
}

func factsOf(records []Record) (all []fact) {
	for _, r := range records {
		all = append(all, r.facts()...)
	}
	return all
}

// items returns a list's items, or any other value as a list of one.
func items(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}

// texts returns a row's values, with each item of a list by itself.
func texts(row value.Row) (all []string) {
	for _, v := range yamlfile.Sorted(row) {
		for _, item := range items(v) {
			all = append(all, fmt.Sprint(item))
		}
	}
	return all
}

// tokens splits a text into words, without the punctuation around them.
func tokens(text string) []string {
	all := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;:()"'`, r) })
	for i := range all {
		all[i] = strings.TrimRight(all[i], ".!?")
	}
	return all
}

// looksLikeCode tells an id, a number or an address from an ordinary word.
func looksLikeCode(text string) bool { return strings.ContainsAny(text, "0123456789@") }
