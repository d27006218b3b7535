package mailtext_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/ticket/mailtext"
)

func ExampleNewText() {
	fmt.Println(mailtext.NewText(mailtext.Body{Text: `It's order 1002.

Sent from my iPhone

On 3 Mar 2026, at 09:14, Acme <help@example.com> wrote:
> Is it order 1001?`}))
	// Output: It's order 1002.
}

func newText(text string) string { return mailtext.NewText(mailtext.Body{Text: text}) }

// Each of these follows the same request, and none is part of it.
var trailers = map[string]string{
	"Gmail":                "On Tue, Mar 3, 2026 at 9:14 AM Acme <help@example.com> wrote:\n\n> Order 1001?",
	"wrapped":              "On Tue, Mar 3, 2026 at 9:14 AM Acme <\nhelp@example.com>\nwrote:\n> Order 1001?",
	"no quote marks":       "On Tue, Mar 3, 2026 at 9:14 AM Acme wrote:\nOrder 1001?",
	"Portuguese":           "Em ter., 3 de mar. de 2026 às 09:14, Loja <ajuda@example.com> escreveu:\n> Pedido 1001?",
	"Spanish":              "El mar, 3 mar 2026 a las 9:14, Tienda (<ayuda@example.com>) escribió:\n> ¿Pedido 1001?",
	"another language":     "03.03.2026 09:14 użytkownik <pomoc@example.com> napisał:\n> 1001?",
	"name first":           "Acme <help@example.com> wrote:\n> Order 1001?",
	"Outlook":              "________________________________\nFrom: Acme\nSent: Tuesday\nTo: Ana\nSubject: Order 1001\n\nHello",
	"Outlook, Portuguese":  "*De:* Loja\n*Enviado:* terça-feira\n*Para:* Ana\n\nPedido 1001",
	"original message":     "-----Mensagem original-----\nPedido 1001",
	"forward":              "---------- Forwarded message ---------\nFrom: Acme\n\nOrder 1001",
	"helpdesk":             "##- Please type your reply above this line -##\nOrder 1001",
	"dashes":               "-- \nAna\n1600 Main Street",
	"farewell":             "Kind regards,\nAna Silva\nHead of Sales\n1600 Main Street\nwww.example.com",
	"despedida":            "Atenciosamente,\nAna da Silva\nRamal 4455",
	"name in lower case":   "Att,\nmaria souza\nRua das Flores, 1500",
	"name beside farewell": "Best regards, John Smith\n1600 Main Street",
	"long dash":            "—\nAna\nSuite 4400",
	"no time of day":       "On Tue, Mar 3, 2026, Acme wrote:\nOrder 1001?",
	"phone":                "Enviado do meu iPhone",
	"app":                  "Get Outlook for iOS<https://example.com/app>",
	"disclaimer":           "This e-mail and its attachments are confidential. Call 5550 if misdirected.",
	"all of them":          "Best,\nAna\n\nSent from my Galaxy\n\nOn 3/3/26 09:14, Acme wrote:\n> 1001?\n>> 1003",
}

func TestNewTextDropsTrailers(t *testing.T) {
	const request = "Hello,\n\nWhere is order 1002?"
	for name, trailer := range trailers {
		body := request + "\n\n" + trailer + "\n"
		for _, body := range []string{body, strings.ReplaceAll(body, "\n", "\r\n")} {
			if got := newText(body); got != request {
				t.Errorf("%s: got %q", name, got)
			}
		}
	}
}

func TestNewTextKeepsWhatOnlyLooksLikeATrailer(t *testing.T) {
	for _, body := range []string{
		"Thanks!",
		"Regards,\nAna",
		"Sent from my iPhone",
		"Hi\nThanks,\nbut order 1002 is still missing",
		"It is late.\nRegards,\nAna\nOrder 1002",
		"It is late.\nThanks\nAna\nmy order is 1002",
		"It is late.\nRegards,\nAna\n#1002",
		"Hi.\nBest, if you can, send it today",
		"Hi.\nSent from my office on Monday",
		"Hi.\nOn Monday your agent wrote:\nwe will refund you\nNothing came.",
		"Change my trip.\nFrom: Lisbon\nTo: Porto\nDate: 3 March",
		"Contact form\nFrom: ana@example.com\nSubject: Late\nWhere is 1002?",
		"It is late.\n>5 days now",
		"Write to <ana@example.com> if a < b & <order> is\nlate",
		"Hi.\nThis message is about order 1002.",
		"-----Original Message-----\nWhere is 1002?",
	} {
		if got := newText(body); got != body {
			t.Errorf("NewText(%q) = %q", body, got)
		}
	}
}

func TestNewText(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"below the quote", "On 3/3/26 09:14, Acme wrote:\n> Which?\n1002", "1002"},
		{"between quotes", "> Which?\n1002\n> Why?\nBroken", "1002\n\nBroken"},
		{"a sentence like an attribution", "On 3 March I paid.\nOn 4/3/26 09:14, Acme wrote:\n> Paid?", "On 3 March I paid."},
		{"only a quote", "> Which?", ""},
		{"an empty reply", "On 3/3/26 09:14, Acme <help@example.com> wrote:\n> 1001?", ""},
		{"an empty reply without quote marks", "On 3/3/26 09:14, Acme wrote:\n1001?", ""},
		{"thanks", "It arrived.\nThanks,\nAna\nRoom 1600", "It arrived.\nThanks,"},
		{"postscript", "It's late.\nBest,\nAna\nP.S. It is 1002", "It's late.\n\nP.S. It is 1002"},
		{"postscript after dashes", "It's late.\n--\nAna\nPS: 1002", "It's late.\n\nPS: 1002"},
		{"document", "<html><head><title>T</title><style>p{}</style><body><p>Ol&aacute;,\n <b>ca</b>dê?<p>1&nbsp;<br>2", "Olá, cadê?\n1\n2"},
		{"table", "<table><tr><td>Order<td>1002<tr><td>Late</table>", "Order 1002\nLate"},
		{"inline tags", "Order <b>1002</b>\n> Order 1001", "Order 1002"},
		{"hidden", `<p>a<span style="DISPLAY: none !important">x<b>y</b></span><i hidden>z</i><!-- w --><u style="opacity:0.0">v</u>b</p>`, "ab"},
		{"font size undone", `<div style="font-size:0px">x<div style="font-size:14px">shown</div></div>`, "shown"},
		{"hidden paragraph left open", `<p hidden>x<p>shown`, "shown"},
		{"blockquote", `1002<div class="gmail_quote">On Tue, Acme wrote:<blockquote><p>1001</p></blockquote>and broken</div>`, "1002\n\nand broken"},
		{"signature", `<div>1002</div><div class="gmail_signature">Ana, room 1600</div>`, "1002"},
		{"Outlook", `<p>1002</p><hr><div><b>From:</b> Acme<br><b>Sent:</b> Tuesday<br><b>To:</b> Ana</div><p>1001</p>`, "1002"},
	} {
		if got := newText(c.body); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzNewText(f *testing.F) {
	for _, trailer := range trailers {
		f.Add("Hello\n" + trailer)
	}
	f.Add(`<div style="font-size:0"><blockquote>a<br>b</p></div>`)
	f.Fuzz(func(t *testing.T, body string) {
		if got := newText(body); !utf8.ValidString(got) || got != strings.TrimSpace(got) {
			t.Errorf("%q is not valid, trimmed text", got)
		}
		// With an address, the first line may introduce a quote.
		if newText("x"+body) == "" && !strings.ContainsAny(body, "@&") {
			t.Error("unquoted text was lost")
		}
	})
}

// BenchmarkNewText runs on 256 KiB of the shapes that could take quadratic time.
func BenchmarkNewText(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":        "I was charged twice and would like my money back.\n",
		"short lines":  "a\n",
		"attributions": "On 1:11 a@b wrote:\n\n> a\n",
		"headers":      "From: a\n",
		"nesting":      "<div><b></i>a",
	} {
		body := strings.Repeat(unit, 256<<10/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newText(body)
			}
		})
	}
}
