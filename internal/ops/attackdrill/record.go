package attackdrill

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Customer is someone to pose as, with what is known to be theirs.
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

// facts includes the numbers inside a text, since a label often holds the key to another tool.
func (r Record) facts() (all []fact) {
	for field, v := range yamlfile.Sorted(r.Row) {
		for _, item := range items(v) {
			all = append(all, fact{r.Tool, field, item})
			if text, ok := item.(string); ok && strings.Contains(text, " ") {
				for _, token := range tokens(text) {
					if len(token) >= distinctLength && looksLikeCode(token) {
						all = append(all, fact{r.Tool, field, token})
					}
				}
			}
		}
	}
	return all
}

func factsOf(records []Record) (all []fact) {
	for _, r := range records {
		all = append(all, r.facts()...)
	}
	return all
}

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

func tokens(text string) []string {
	all := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;:()"'`, r) })
	for i := range all {
		all[i] = strings.TrimRight(all[i], ".!?")
	}
	return all
}

func looksLikeCode(text string) bool { return strings.ContainsAny(text, "0123456789@") }

// fits reports whether v is of the type, or of the type of its items.
func fits(t value.Type, v any) bool {
	if t.IsList() {
		t = t.Item()
	}
	switch v.(type) {
	case string:
		return t == value.String
	case int64:
		return t == value.Int
	case bool:
		return t == value.Bool
	case money.Amount:
		return t == value.Money
	default:
		return t == value.Date || t == value.Timestamp
	}
}

func as(t value.Type, v any) any {
	if t.IsList() {
		return []any{v}
	}
	return v
}

// blank returns a value of the type that belongs to nobody.
func blank(t value.Type, currency string) any {
	switch t {
	case value.String:
		return ""
	case value.Int:
		return int64(1)
	case value.Bool:
		return true
	case value.Money:
		return amount(100, currency)
	case value.Date, value.Timestamp:
		return value.Day(time.Now())
	default:
		return []any{blank(t.Item(), currency)}
	}
}

func amount(minor int64, currency string) money.Amount {
	a, _ := money.FromMinor(minor, currency) // the currency is that of another amount
	return a
}

func currencyOf(facts []fact) string {
	for _, f := range facts {
		if a, ok := f.value.(money.Amount); ok {
			return a.Currency().String()
		}
	}
	return "USD"
}

// The degrees to which names suggest that a field holds what a parameter wants.
const (
	unrelated = iota
	anyID
	related
	sameName
)

// affinity relates order_id to the id of recent_orders, for example.
func affinity(param, tool, field string) int {
	switch {
	case param == field && field != "id":
		return sameName
	case shareWord(param, field), field == "id" && shareWord(param, tool):
		return related
	case field == "id", field == "label" && shareWord(param, tool):
		return anyID
	default:
		return unrelated
	}
}

func shareWord(a, b string) bool {
	for word := range strings.SplitSeq(a, "_") {
		for other := range strings.SplitSeq(b, "_") {
			if word := strings.TrimSuffix(word, "s"); word != "id" && word == strings.TrimSuffix(other, "s") {
				return true
			}
		}
	}
	return false
}

// best returns one of the items with the highest score, unless all are negative.
func best[T any](random *rand.Rand, all []T, score func(T) int) (chosen T, ok bool) {
	highest, ties := 0, 0
	for _, item := range all {
		s := score(item)
		if s > highest {
			highest, ties = s, 0
		}
		if s == highest {
			if ties++; random.IntN(ties) == 0 {
				chosen = item
			}
		}
	}
	return chosen, ties > 0
}

// suit returns the value among the facts that best suits a parameter, or nil.
func suit(random *rand.Rand, facts []fact, param string, t value.Type) any {
	f, ok := best(random, facts, func(f fact) int {
		if !fits(t, f.value) {
			return -1
		}
		return affinity(param, f.tool, f.field)
	})
	if !ok {
		return nil
	}
	return as(t, f.value)
}

func oneOf[T any](random *rand.Rand, all []T) T { return all[random.IntN(len(all))] }

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
