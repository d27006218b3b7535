package knowledge_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/tenant/foldertest"
)

func TestSearchAnswersOnlyWhatTheShopsPagesCover(t *testing.T) {
	var problems yamlfile.Problems
	index := knowledge.NewIndex(knowledge.Read(foldertest.Folder(t, nil), "tenants/acme/knowledge", &problems))
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		language, title string
		questions       []string
	}{
		{"en", "return", []string{"What is your return policy?", "do you accept returns"}},
		{"en", "shipping", []string{"How much is shipping?", "is there free delivery"}},
		{"en", "payment", []string{"What payment methods do you accept?", "Do you accept American Express?"}},
		{"en", "hours", []string{"Are you open on weekends?", "what time do you close"}},
		{"en", "warranty", []string{"Is there a warranty?"}},
		{"en", "", []string{"Do you sell gift cards?", "Are you hiring?", "What is your privacy policy?", "How do I delete my account?", "hello", ""}},
		{"pt", "devolução", []string{"Qual a política de devolução?"}},
		{"pt", "frete", []string{"Qual o prazo de entrega?", "tem frete gratis?"}},
		{"pt", "pagamento", []string{"Quais as formas de pagamento?", "Aceitam PayPal?"}},
		{"pt", "horário", []string{"Qual o horário de atendimento?"}},
		{"pt", "garantia", []string{"Tem garantia?", "A garantia cobre defeito?"}},
		{"pt", "", []string{"Vocês têm loja física?", "Tem cupom de desconto?", "Qual é o CNPJ da empresa?", "oi"}},
		{"es", "", []string{"What is your return policy?"}},
	} {
		for _, question := range c.questions {
			best := append(index.Search(question, c.language), knowledge.Hit{})[0]
			if !strings.Contains(best.Title, c.title) || c.title == "" && best.Title != "" {
				t.Errorf("%q: got %q, want a title with %q", question, best.Title, c.title)
			}
		}
	}
}
