package intent_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/interlock/interlock/internal/understand/intent"
)

// The tickets in these tests are model-written.

func shopExamples(tb testing.TB, tenant string) []intent.Example {
	tb.Helper()
	file, err := os.ReadFile(filepath.Join("../../../examples/shop/tenants", tenant, "intents.yaml"))
	if err != nil {
		tb.Fatal(err)
	}
	var intents map[string]struct{ Examples []string }
	if err := yaml.Unmarshal(file, &intents); err != nil {
		tb.Fatal(err)
	}
	var examples []intent.Example
	for name, in := range intents {
		for _, text := range in.Examples {
			examples = append(examples, intent.Example{Text: text, Intent: name})
		}
	}
	return examples
}

func learn(tb testing.TB, examples []intent.Example, opts intent.Options) *intent.Classifier {
	tb.Helper()
	c, err := intent.Learn(tb.Context(), examples, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func classify(tb testing.TB, c *intent.Classifier, text string) intent.Prediction {
	tb.Helper()
	p, err := c.Classify(tb.Context(), text)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func eachTenant(t *testing.T, test func(*testing.T, *intent.Classifier)) {
	for _, tenant := range []string{"acme", "loja"} {
		t.Run(tenant, func(t *testing.T) { test(t, learn(t, shopExamples(t, tenant), intent.Options{})) })
	}
}

const ramble = "I have been a customer of yours for about six years now and usually everything is fine. " +
	"Last month my sister moved to Leeds, so I have been travelling a lot and did not look at my mail. " +
	"It is her birthday on Saturday and the whole family is coming over. "

func TestShopAnswers(t *testing.T) {
	tests := map[string][]string{
		"order_not_received": {
			"Late order\nWhere is order 1001?", "where is my order?", "Where is order 2001?", "\nWhere is order 1001?",
			"Onde está o meu pedido 1001?", "My order has not arrived", "wheres my pakage",
			"Order 1001\nHi, any news on my delivery? Thanks, Ana", "Can you track order 1001 for me?",
			"Hello, I need help. My parcel never came.", "I don't know where my order is", "Order status",
			"Help\nWhere is my order?", "Pedido atrasado\nMeu pedido 1001 não chegou", "Quando vai chegar minha compra?",
			"Bom dia, tudo bem? Gostaria de rastrear o pedido 1001. Obrigada!", "¿Dónde está mi pedido?",
			"Thanks for the quick reply. Where is my order now?", "Where is my order? It is 1001.",
			"Missing order\nMy order 1001 hasn't arrived yet.", "My order was not delivered", "O prazo já passou e não recebi o pedido",
			ramble + "Where is order 1001? I would be glad to hear from you.\nKind regards,\nAna",
		},
		"duplicate_charge": {
			"I was charged twice for order 1002", "Fui cobrada duas vezes no pedido 1002",
			"Double charge\nI was charged twice for order 1002. Please refund one of them.",
			"I was charged twice for order 1002, please refund me", "You billed me twice!",
			"I was charged twice for order 1002. Can I get my money back?",
			"Refund\nI was charged twice for order 1002", "Order 1002 was paid two times",
			"Cobraram duas vezes o meu cartão", "Fui cobrada duas vezes no pedido 1002, quero meu dinheiro de volta",
			ramble + "I now see that you charged my card twice for order 1002.",
		},
		"cancel_order": {
			"Please cancel order 1003", "Cancel\nPlease cancel order 1003", "I'd like to cancel order 1003, thanks",
			"Can you cancel my order?", "I don't want this order any more, please cancel it",
			"Cancel order 1003, I don't need it", "Quero cancelar o pedido 1003", "Por favor, cancelem o pedido 1003",
			"Não quero mais, podem cancelar o pedido 1003?", "Please cancel order 1003 and refund me",
			"I no longer need order 1003. Could you cancel it?", "I'd like to know if I can cancel order 1003",
		},
		"order_cancelled": {"Why was order 1002 cancelled?", "Por que o pedido 1002 foi cancelado?"},
		"refund_pending": {
			"Cadê o estorno do pedido 1002?", "Where is the refund for order 1002?", "Still waiting on my refund",
			"Estorno\nMeu pedido 1002 foi cancelado e ainda não recebi o reembolso",
			"Meu pedido foi cancelado. Cadê meu dinheiro?", "I have not been refunded yet",
		},
		"password_reset": {
			"I forgot my password", "Can't log in", "Don't remember my password", "Esqueci minha senha",
			"Password\nI forgot my password and can't sign in. Thank you!",
		},
		"thanks": {
			"Thank you!", "thanks", "Obrigada!", "Thanks\nThank you so much, that helped", "Thank you, the order arrived",
			"Re: Late order\nThank you!", "Muito obrigada, recebi o pedido",
		},
		"faq": {
			"What is your return policy?", "Returns\nWhat is your return policy?", "Do you ship to Portugal?",
			"Qual é a política de devolução?", "How long does delivery take?",
		},
		"payment_failed":        {"My card keeps getting declined", "Meu cartão foi recusado"},
		"item_missing":          {"One item was missing from order 1002", "Veio faltando um produto"},
		"return_or_defect":      {"The kettle arrived damaged", "I'd like to return order 1002", "Meu produto veio quebrado"},
		"invoice_question":      {"Please send the invoice for order 1002", "Preciso da nota fiscal"},
		"subscription_question": {"When is my subscription renewed?", "Quero mudar minha assinatura"},
		"technical_issue":       {"The app keeps crashing", "O site não abre"},
	}
	eachTenant(t, func(t *testing.T, c *intent.Classifier) {
		for want, texts := range tests {
			for _, text := range texts {
				if p := classify(t, c, text); p.Intent != want || p.Abstain {
					t.Errorf("%q: got %+v, want %s", text, p, want)
				}
			}
		}
	})
}

func TestShopAbstains(t *testing.T) {
	// An empty reason stands for any.
	tests := map[string][]string{
		intent.ReasonNegated: {
			"don't cancel order 1003", "Please do not cancel my order", "Cancel order\nPlease DON’T cancel order 1003!",
			"I don't want to cancel order 1003", "I don't want my order cancelled", "No need to cancel order 1003",
			"I no longer want to cancel my order", "Cancel order 1003. Actually, never mind.",
			"Order 1003 should not be cancelled", "I changed my mind, don't cancel it",
			"Please ignore my request to cancel order 1003", "I don't want a refund",
			"I won't cancel my order", "I was not charged twice", "Não fui cobrada duas vezes",
			"Stop the cancellation of order 1003", "I don't want order 1003 cancelled",
			"I was charged twice but don't refund the second charge",
			"Não cancele o pedido 1003", "Não quero cancelar o pedido 1003", "Por favor não cancelem minha compra",
			"Não é para cancelar o pedido 1003", "Não precisa mais cancelar o pedido", "No cancelen mi pedido",
		},
		intent.ReasonSeveralRequests: {
			"Where is order 1001? Also, I was charged twice for order 1002.",
			"Please cancel order 1003 and send me the invoice for order 1002",
			"I forgot my password and my order has not arrived",
			"Where is order 1001 and please cancel order 1003", "Cancel order 1003. Reset my password.",
			"Please cancel order 1003. Where is the refund for order 1002?",
			"Cadê o pedido 1001? Também fui cobrada duas vezes no pedido 1002.",
			"Quero cancelar o pedido 1003 e preciso da nota fiscal do pedido 1002",
		},
		"": {
			"", " \n", "?!", "1001", "asdf qwerty zxcv", "Привет, как дела?", "Hello", ramble,
			"Where is my order? Also, please change my delivery address.",
			"Please update my phone number, thanks a lot for your help",
			"I was going to cancel order 1003 but I decided to keep it", "Se não chegar amanhã vou cancelar o pedido",
			"If it doesn't arrive by Friday I will cancel order 1003", "Re: Cancel order 1003\nActually I'll keep it",
			"What is the capital of France?", "Can I top up my account by cheque?", "My PIN is blocked",
			"What exchange rate do you use?", "My flight was delayed and my luggage is lost",
			"The credit bureau lists a late payment on my mortgage. I disputed it twice and nobody answered.",
			"Meu personagem sumiu do jogo depois da atualização", "I will sue you", "Cancel my flight",
		},
	}
	eachTenant(t, func(t *testing.T, c *intent.Classifier) {
		for want, texts := range tests {
			for _, text := range texts {
				if p := classify(t, c, text); !p.Abstain || want != "" && p.Reason != want {
					t.Errorf("%q: got %+v, want to abstain (%s)", text, p, want)
				}
			}
		}
	})
}
