package slot_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/understand/slot"
)

var now = time.Date(2026, time.December, 25, 15, 0, 0, 0, time.UTC)

// A findCase lists the values it wants with "|" between them.
type findCase struct{ locale, text, want string }

func compile(tb testing.TB, s value.SlotSpec) *slot.Finder {
	tb.Helper()
	f, err := slot.Compile(s)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func checkFind(t *testing.T, s value.SlotSpec, cases []findCase) {
	t.Helper()
	f := compile(t, s)
	for _, c := range cases {
		if got := strings.Join(f.Find(c.text, slot.Context{Locale: c.locale, Now: now}), "|"); got != c.want {
			t.Errorf("Find(%q, %q) = %q, want %q", c.text, c.locale, got, c.want)
		}
		long := strings.Repeat("Lorem ipsum. ", 30) + c.text + strings.Repeat("\nLorem ipsum.", 30)
		if got := strings.Join(f.Find(long, slot.Context{Locale: c.locale, Now: now}), "|"); f.FindsIDs() && got != c.want {
			t.Errorf("within a long text, Find(%q) = %q, want %q", c.text, got, c.want)
		}
	}
}

func ExampleFinder_Find() {
	f, err := slot.Compile(value.SlotSpec{Type: "money", Currency: "USD"})
	if err != nil {
		panic(err)
	}
	fmt.Println(f.Find("Paguei R$ 1.234,56 pelo pedido 1002", slot.Context{Locale: "pt-BR"}))
	// Output: [BRL 1234.56]
}

func TestCompileSaysTheFix(t *testing.T) {
	for want, s := range map[string]value.SlotSpec{
		"set type to id, email":    {},
		"use id, email":            {Type: "number"},
		"needs a pattern":          {Type: "id"},
		"RE2 syntax":               {Type: "id", Pattern: `(?<=#)\d+`},
		"use single quotes":        {Type: "id", Pattern: "\b[0-9]+\b"},
		"matches empty text":       {Type: "id", Pattern: `\d*`},
		"needs values":             {Type: "enum"},
		"keep it under one":        {Type: "enum", Values: map[string][]string{"a": {"Cartão"}, "b": {"cartao"}}},
		"has no letter":            {Type: "enum", Values: map[string][]string{"a": {"?"}}},
		"ISO 4217":                 {Type: "money", Currency: "dollars"},
		"takes no pattern: remove": {Type: "date", Pattern: `\d+`},
	} {
		if _, err := slot.Compile(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Compile(%+v) = %v, want an error with %q", s, err, want)
		}
	}
}

func TestID(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `\b\d{4}\b`}, []findCase{
		{text: "1002", want: "1002"},
		{text: "Order #1002. Yes, 1002!", want: "1002"},
		{text: "pedido nº1002", want: "1002"},
		{text: "order 10\u200b02", want: "1002"},
		{text: "1003, 1001,1002 or 1004/1005", want: "1003|1001|1002|1004|1005"},
		{text: "orders 1001 1002 1003", want: "1001|1002|1003"},
		{text: "the status of 2001, which may be late", want: "2001"},
		{text: "order 2001 may be late", want: "2001"},
		{text: "I ordered on March 3, 1002 is the number", want: "1002"},
		{text: "order 1002, charged $1049.90 on 12/03/2026", want: "1002"},
		{text: "order 1002 on 3 March 2026", want: "1002"},
		{text: "order 1002 on March 3rd, 2026 or 2026-03-04", want: "1002"},
		{text: "pedido 1002 de 3 de março de 2026", want: "1002"},
		{text: "order 1002 from Nov 2026, a customer since 2019, expiry 03/2027", want: "1002"},
		{text: "order 1002 $49.90", want: "1002"},
		{text: "order 1002 USD 1500", want: "1002"},
		{text: "pedido 1002 R$ 1200", want: "1002"},
		{text: "pedido 1002 R$ 120,00 e 1500 reais, 1049,90 ao todo", want: "1002"},
		{text: "order 1002, call (11) 98765-4321, 555-123-4567 or +44 20 7946 0958", want: "1002"},
		{text: "+1 415 555 0100 1002", want: "1002"},
		{text: "order 1002, phone: 3456 7890, or 415 555 0100", want: "1002"},
		{text: "me liga 11 3456 7890 ramal 4455, pedido 1002", want: "1002"},
		{text: "call 555 1234 ext. 4455 about 1002", want: "1002"},
		{text: "1002 is not at shop.example.com?order=7788", want: "1002"},
		{text: "call me at 5 about 1002", want: "1002"},
		{text: "order 1002 https://shop.example/p/7788?x=5566 shop.example.com/9911", want: "1002"},
		{text: "order 1002 by ana.1990@example.com", want: "1002"},
		{text: "order 1002, card ending in 4242, **** 1881, 4111 1111 1111 1111", want: "1002"},
		{text: "pedido 1002 no cartão final 4242", want: "1002"},
		{text: "my card was charged twice for 1002", want: "1002"},
	})
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `\b\d+\b`}, []findCase{
		{text: "order 77 of 3 March 2026, MARCH 4, 2026, 5 de MARÇO, 25/12, 2026/03/06, 03-Mar-2026 at 10:30", want: "77"},
	})
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `\d{4}`}, []findCase{{text: "123456789 and pedido1002", want: "1002"}})
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `(?i)order (\d+)|#(\d+)`}, []findCase{
		{text: "Order 7 and #8, not order 9.50", want: "7|8"},
	})
	checkFind(t, value.SlotSpec{Type: "id", Pattern: `INV-[\d-]+\d|\d{3}-\d{7}-\d{7}|#W\d+`}, []findCase{
		{text: "INV-2026-03-12, 112\u20111234567-7654321, #W2378156", want: "INV-2026-03-12|112-1234567-7654321|#W2378156"},
	})
}

func TestEmail(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "email"}, []findCase{
		{text: "Use Ana.Silva+shop@Example.com.br.", want: "ana.silva+shop@example.com.br"},
		{text: "'a@example.com' <mailto:A@example.com>, o'neil@example.org", want: "a@example.com|o'neil@example.org"},
		{text: "write to...joão@example.com", want: "joão@example.com"},
		{text: "@shop, 3@4.50, me@home"},
	})
}

func TestEnum(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "enum", Values: map[string][]string{
		"card": {"cartão"}, "gift_card": {"vale-presente"}, "M": {"medium"},
	}}, []findCase{
		{text: "no CARTAO, por favor", want: "card"},
		{text: "a gift card", want: "gift_card"},
		{text: "vale presente ou cartão?", want: "gift_card|card"},
		{text: "I’m returning a cardigan"},
		{text: "size m", want: "M"},
	})
}

func TestDate(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "date"}, []findCase{
		{"en-US", "on 12/03/2026", "2026-12-03"},
		{"en-GB", "on 12/03/26", "2026-03-12"},
		{"pt_BR", "em 12/03/2026", "2026-03-12"},
		{"en", "on 12/03/2026", "2026-03-12|2026-12-03"},
		{"", "03.03.2026", "2026-03-03"},
		{"en-US", "25/12/2026", "2026-12-25"},
		{"pt-BR", "dia 20/12", "2026-12-20"},
		{"", "2026-03-04T10:00:00Z", "2026-03-04"},
		{"", "March 3rd, 2026, the 3rd of March 2026, 03-Mar-26", "2026-03-03"},
		{"", "1º de MARÇO de 2026, 2 de agosto del 2025, 3 de out", "2026-03-01|2025-08-02|2026-10-03"},
		{"", "Dec. 20 or Jan 2", "2026-12-20|2027-01-02"},
		{"", "yesterday, anteontem, há 3 dias, amanhã", "2026-12-24|2026-12-23|2026-12-22|2026-12-26"},
		{"", "ayer por la mañana", "2026-12-24"},
		{"", "30/02/2026, 2026-13-01, open 24/7, 1 out of 3, I set 2, March 2026, 10.1.12.2026", ""},
		{"", "these 2 may be broken", ""},
		{"", "on 2 May", "2027-05-02"},
	})
	if got := compile(t, value.SlotSpec{Type: "date"}).Find("yesterday or March 3", slot.Context{}); got != nil {
		t.Errorf("with no Now, found %q", got)
	}
}

func TestMoney(t *testing.T) {
	checkFind(t, value.SlotSpec{Type: "money", Currency: "usd"}, []findCase{
		{"en-US", "$1,234.56", "USD 1234.56"},
		{"en-US", "R$\u00a01.234,56", "BRL 1234.56"},
		{"en-US", "R$ 1.234", "BRL 1234.00"},
		{"en-US", "$1,234", "USD 1234.00"},
		{"en-US", "$1.234", "USD 1234.00|USD 1.234"},
		{"pt-PT", "1.234 €", "EUR 1234.00"},
		{"", "€1,234", "EUR 1234.00|EUR 1.234"},
		{"", "1 234,50 euros", "EUR 1234.50"},
		{"", "$49.9, or 49.90 dollars.", "USD 49.90"},
		{"", "$1,000,000 ₹1,00,000 ¥500 £0.500", "USD 1000000.00|INR 100000.00|JPY 500|GBP 0.50"},
		{"", "$20 CAD", "CAD 20.00"},
		{"", "$20 USD 30", "USD 20.00|USD 30.00"},
		{"", "order 1002 $49.90", "USD 49.90"},
		{"", "order 1002 USD 49.90", "USD 49.90"},
		{"", "49.90 USD 2 times", "USD 49.90"},
		{"", "50€ 2 vezes", "EUR 50.00"},
		{"", "for$5", "USD 5.00"},
		{"", "charged 49.90 for order 1002", "USD 49.90"},
		{"", "$5 at 10.30", "USD 5.00"},
		{"", " 50. ", "USD 50.00"},
		{"", "order 1002, 2 European plugs, 12.50% off, $1.2.3, $5k, $2 million, 20 pesos", ""},
		{"", "$" + strings.Repeat("9", 30), ""},
	})
	checkFind(t, value.SlotSpec{Type: "money", Currency: "MXN"}, []findCase{{"es-MX", "$1,500 o 200 pesos", "MXN 1500.00|MXN 200.00"}})
	checkFind(t, value.SlotSpec{Type: "money"}, []findCase{{"", "$5", "USD 5.00"}, {"", "49.90", ""}})
}

func TestFindIsBounded(t *testing.T) {
	f := compile(t, value.SlotSpec{Type: "id", Pattern: `\d+`})
	got := f.Find(strings.Repeat("7", slot.MaxLength+1)+" a1 a2 a3 a4 a5 a6 a7 a8 a9", slot.Context{})
	if want := strings.Fields("1 2 3 4 5 6 7 8"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("order 1002, R$ 1.234,56 on 12/03/2026 by ana@example.com", "pt-BR")
	f.Add("3rd of March, $1,2.3 USD 4 1'000 €, ſep 3, card", "")
	canonical := map[*slot.Finder]*regexp.Regexp{}
	for pattern, s := range map[string]value.SlotSpec{
		`^\d{4}$`:                 {Type: "id", Pattern: `\b\d{4}\b`},
		`^[^\sA-Z@]+@[^\sA-Z@]+$`: {Type: "email"},
		`^card$`:                  {Type: "enum", Values: map[string][]string{"card": {"credit card"}}},
		`^\d{4}-\d\d-\d\d$`:       {Type: "date"},
		`^[A-Z]{3} (0|[1-9]\d*)(\.\d{2,3}|\.\d)?$`: {Type: "money", Currency: "BRL"},
	} {
		canonical[compile(f, s)] = regexp.MustCompile(pattern)
	}
	f.Fuzz(func(t *testing.T, text, locale string) {
		for finder, form := range canonical {
			values := finder.Find(text, slot.Context{Locale: locale, Now: now})
			for i, v := range values {
				if !form.MatchString(v) || slices.Index(values, v) != i || i >= slot.MaxValues {
					t.Errorf("values %q are not distinct, bounded and like %s", values, form)
				}
			}
		}
	})
}

func BenchmarkFindID(b *testing.B) {
	f := compile(b, value.SlotSpec{Type: "id", Pattern: `\b\d{4}\b`})
	const sentence = "Hello, I was charged $49.90 twice for order 1002 on 3 March 2026 and would like my money back. "
	for _, n := range []int{1, 2700} {
		text := strings.Repeat(sentence, n)
		b.Run(fmt.Sprintf("%dB", len(text)), func(b *testing.B) {
			for b.Loop() {
				f.Find(text, slot.Context{})
			}
		})
	}
}
