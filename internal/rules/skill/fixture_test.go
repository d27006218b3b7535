package skill_test

import (
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

func fields(specs map[string]string) value.Fields {
	return value.ParseFields(new(yamlfile.Problems).File("tools.yaml"), specs)
}

type declared = map[string]string

func vocabulary() skill.Vocabulary {
	order := fields(declared{"id": "string", "total": "money", "text": "string", "gift_note": "untrusted string", "tracking": "optional string"})
	id, ids := fields(declared{"id": "string"}), fields(declared{"ids": "list of string"})
	tools := tool.NewCatalog()
	for _, t := range []*tool.Tool{
		{Name: "get_order", Risk: tool.Low, Scope: tool.Customer, Params: id, Returns: order},
		{Name: "orders", Risk: tool.Low, Scope: tool.Customer, Many: true, Returns: order},
		{Name: "recent", Risk: tool.Low, Scope: tool.Customer, Many: true, Returns: fields(declared{"id": "string", "label": "optional string"})},
		{Name: "nicknames", Risk: tool.Low, Scope: tool.Customer, Many: true, Returns: fields(declared{"id": "string", "label": "untrusted string"})},
		{Name: "get_product", Risk: tool.Low, Scope: tool.Tenant, Params: id, Returns: id},
		{Name: "find_customer", Risk: tool.Low, Scope: tool.Lookup, Params: id, Returns: id},
		{Name: "cancel", Risk: tool.Medium, Scope: tool.Customer, Params: id, Returns: id},
		{Name: "set_gift_note", Risk: tool.Medium, Scope: tool.Customer, Params: fields(declared{"note": "untrusted string"}), Returns: id},
		{Name: "refund", Risk: tool.High, Scope: tool.Customer, Params: fields(declared{"id": "string", "amount": "optional money"}), Returns: id},
		{Name: "match", Risk: tool.Low, Scope: tool.Customer, Params: ids, Returns: fields(declared{"ids": "list of string", "tags": "untrusted list of string"})},
		{Name: "get_products", Risk: tool.Low, Scope: tool.Tenant, Params: ids, Returns: id},
		{Name: "return_items", Risk: tool.High, Scope: tool.Customer, Params: ids},
		{Name: "set_tags", Risk: tool.Medium, Scope: tool.Customer, Params: fields(declared{"ids": "untrusted list of string"}), Returns: ids},
		{Name: "resend", Risk: tool.Medium, Scope: tool.Customer, Params: id, Unasked: true},
		{Name: "leave", Risk: tool.Medium, Scope: tool.Customer},
		{Name: "close", Risk: tool.Medium, Scope: tool.Customer, Params: fields(declared{"id": "string", "reason": "string"})},
		{Name: "delete_customer", Risk: tool.Critical, Scope: tool.Customer},
	} {
		tools[t.Name] = t
	}
	return skill.Vocabulary{Tools: tools, Slots: map[string]skill.Slot{
		"order_id": {Type: value.String, Ask: skill.Texts{"en": "Which order?", "pt": "Qual pedido?"}},
		"amount":   {Type: value.Money},
		"skus":     {Type: value.StringList, Ask: skill.Texts{"en": "Which items?"}},
	}}
}

// compile takes a skill without its first line, which names it. It leaves out the rules of consent, as format 1 does.
func compile(text string) (*skill.Skill, error) { return compileIn(text, true) }

func compileIn(text string, allowUnasked bool) (*skill.Skill, error) {
	v := vocabulary()
	v.FirstFormat = allowUnasked
	var problems yamlfile.Problems
	var s *skill.Skill
	for _, doc := range problems.Parse("skill.yaml", "name: test"+text) {
		s = skill.Compile(doc, v)
	}
	return s, problems.Err()
}
