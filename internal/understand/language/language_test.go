package language_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/understand/language"
)

func TestDetect(t *testing.T) {
	for want, texts := range map[string][]string{
		"en": {"where is order 1001?", "This is Łukasz Wiśniewski, please refund me", "thanks", "REFUND!!", "yes", "I don't have it", "no, the other one", "My order to São Paulo is late"},
		"pt": {
			"cadê meu pedido", "cade meu pedido", "obrigado", "sim", "não", "na\u0303o", "oi", "pedido 1001", "cancelar pedido",
			"fui cobrado duas vezes", "esqueci a senha", "o app não faz login", "Onde está o meu pedido 1001?", "devolução",
		},
		"es": {"¿dónde está mi pedido?", "donde esta mi pedido", "gracias", "me cobraron dos veces", "quiero un reembolso", "sí"},
		"fr": {"où est ma commande", "merci", "je n'ai pas reçu le colis"},
		"de": {"wo ist meine Bestellung", "danke"},
		"it": {"dov'è il mio ordine", "grazie"},
		"nl": {"waar is mijn bestelling"},
		"und": {
			"Gdzie jest moje zamówienie?", "Kde je moje objednávka 1001?", "Siparişim nerede?", "Var är min beställning?",
			"A számlázás hibás", "Unde este comanda mea?", "On és la meva comanda?", "Di mana pesanan saya?", "Đơn hàng của tôi ở đâu?",
		},
		"ru": {"где мой заказ 1001"},
		"ja": {"注文はどこですか"},
		"zh": {"我的订单在哪里"},
		"":   {"", "1001", "#1001", "ok", "no", "👍", "ana@example.com", "https://example.com/my/order", "TRK-ACME-1", "TRK-DE-1", "\xff", "M", "R$ 120,00", "Łukasz Kowalski", "Ergo mattress"},
	} {
		for _, text := range texts {
			if got := language.Detect(text); got != want {
				t.Errorf("Detect(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestDetectReadsOnlyTheStart(t *testing.T) {
	text := strings.Repeat("meu pedido não chegou ", 100) + strings.Repeat("where is my order ", 10_000)
	if got := language.Detect(text); got != "pt" {
		t.Errorf("got %q, want pt", got)
	}
}

func FuzzDetect(f *testing.F) {
	f.Add("cadê meu pedido, где, 注文")
	f.Fuzz(func(t *testing.T, text string) {
		if got := language.Detect(text); got != "" && got != "und" && len(got) != 2 {
			t.Errorf("got %q, want a two-letter code", got)
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	const sentence = "Olá, fui cobrado duas vezes pelo pedido 1002 e gostaria do estorno. "
	for name, text := range map[string]string{"short": sentence, "long": strings.Repeat(sentence, 4000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				language.Detect(text)
			}
		})
	}
}
