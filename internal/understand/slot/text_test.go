package slot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/understand/slot"
)

func TestTextIsOneLine(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "text", Pattern: `(?s)"(.*?)"`}, []findCase{
		{"", `write "See you on 2026-03-04, $5"`, "See you on 2026-03-04, $5"},
		{"", "\" one\r\n\ttwo\x1b\x00\u202e three \"", "one two three"},
		{"", `"a" or "b" or "a"`, "a|b"},
		{"", `" "`, ""},
		{"", `"` + strings.Repeat("x", slot.MaxLength+1) + `"`, ""},
	})
}

func TestTextTakesANamedGroup(t *testing.T) {
	const address = `(?P<street>\d+ \w+ St)(?:, (?P<unit>Apt \d+))?`
	checkFind(t, value.SlotSpec{Type: "text", Pattern: address, Group: "unit"}, []findCase{
		{"", "1 Elm St, Apt 4", "Apt 4"},
		{"", "not 1 Elm St, Apt 4 but 1 Elm St", "Apt 4|"},
	})
}

func TestManyKeepsOrderAndRepeats(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `S\d`, Many: true}, []findCase{
		{"", "S2, S1 and S2", "S2|S1|S2"},
		{"", strings.Repeat("S1 ", 2*limit.SlotItems), strings.Repeat("S1|", limit.SlotItems) + "S1"},
	})
}

func TestTextAndManySayTheFix(t *testing.T) {
	for want, s := range map[string]value.SlotSpec{
		"a text slot needs a pattern": {Type: "text"},
		"matches empty text":          {Type: "text", Pattern: `.*`},
		`no group "city"`:             {Type: "text", Pattern: `(?P<zip>\d+)`, Group: "city"},
		"takes no group":              {Type: "id", Pattern: `(?P<zip>\d+)`, Group: "zip"},
		"date takes no many":          {Type: "date", Many: true},
		"money takes no many":         {Type: "money", Many: true},
	} {
		if _, err := slot.Compile(s); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("Compile(%+v) = %v, want %s", s, err, want)
		}
	}
}
