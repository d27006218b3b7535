package intent

import (
	"slices"
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	wrapped := "I am writing about the big parcel that you sent me last week has\nnot come."
	tests := map[string][]string{
		"Where is it?":                           nil,
		"Hi there, where is it? Thanks a lot!":   nil,
		"I bought shoes and socks":               nil,
		"It cost $49.90 at shop.example":         nil,
		"Re: Late order\nIt came":                nil,
		wrapped:                                  nil,
		"Late order\nWhere is it?":               {"Late order", "Where is it?"},
		"Cancel my order and send the invoice":   {"Cancel my order", "and send the invoice"},
		"O pedido é meu e quero a nota":          {"O pedido é meu", "e quero a nota"},
		"It broke. I am sad, send a new one":     {"It broke.", "I am sad, send a new one", "I am sad,", "send a new one"},
		"Thanks but where is it? It is so late.": {"but where is it?", "It is so late."},
	}
	for text, want := range tests {
		var got []string
		for _, p := range parse(text).parts() {
			got = append(got, p.text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRefused(t *testing.T) {
	tests := map[string]string{
		"Don't cancel it":                   "cancel it",
		"Order 1003 please do not ship it":  "ship it",
		"I don't want you to call me":       "call me",
		"Could you not close the account?":  "close the account",
		"What if I close it?":               "close it",
		"Fix it or else I will leave":       "leave",
		"Por favor, não enviem o pedido":    "enviem o pedido",
		"Não quero mais cancelar":           "cancelar",
		"No cancelen mi pedido":             "cancelen mi pedido",
		"It didn't arrive":                  "",
		"I don't have the box":              "",
		"Don't know where it is":            "",
		"Don't forget the invoice":          "",
		"I wonder if I can change it":       "",
		"Não funciona":                      "",
		"Não recebi o pedido":               "",
		"No site aparece cancelado":         "",
		"No response from the delivery man": "",
	}
	for text, want := range tests {
		if got := strings.Join(parse(text).refused, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWithdrawn(t *testing.T) {
	tests := map[string]bool{
		"Actually, never mind":  true,
		"Wait, please don't!":   true,
		"Deixa pra lá":          true,
		"I never mind the wait": false,
		"I looked, but I don't": false,
	}
	for text, want := range tests {
		if got := parse(text).withdrawn; got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Re: x\nHi, don't do that; also 1001 and 1002?")
	f.Add(strings.Repeat("one two three, é\xff and do not go. ", 400))
	f.Fuzz(func(t *testing.T, text string) {
		ticket := parse(text)
		if n := len(ticket.parts()); n > maxParts || len(ticket.refused) > maxRefusals || len(ticket.text) > maxTextBytes+1 {
			t.Errorf("%d parts, %d refusals and %d bytes are too many", n, len(ticket.refused), len(ticket.text))
		}
	})
}
