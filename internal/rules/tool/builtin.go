package tool

import (
	"maps"

	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var (
	text          = value.Field{Type: value.String}
	optionalText  = value.Field{Type: value.String, Optional: true}
	untrustedText = value.Field{Type: value.String, Untrusted: true}
)

// The built-in tools. Those that write take effect through the ticket's outcome,
// so they can reach no conversation but the ticket's own.
var (
	SearchKnowledge = &Tool{
		Name: "search_knowledge", Risk: Low, Scope: Tenant, Many: true,
		Description: "Finds the help pages that answer a question, best first.",
		Params:      value.Fields{"query": untrustedText},
		Returns:     value.Fields{"title": text, "text": text, "source": text},
	}
	// SearchSimilarTickets gives other customers' words, so they are untrusted and reach only staff.
	SearchSimilarTickets = &Tool{
		Name: "search_similar_tickets", Risk: Low, Scope: Tenant, Many: true,
		Description: "Finds like cases from the past, for a note to staff.",
		Params:      value.Fields{"query": untrustedText},
		Returns:     value.Fields{"title": untrustedText, "text": untrustedText, "source": untrustedText},
	}
	SendReply = &Tool{Name: "send_ticket_reply", Risk: Medium, Scope: Tenant, Params: value.Fields{"text": text}}
	AddNote   = &Tool{Name: "add_ticket_note", Risk: Medium, Scope: Tenant, Params: value.Fields{"text": untrustedText}}
	Escalate  = &Tool{
		Name: "escalate_ticket", Risk: Medium, Scope: Tenant,
		Params: value.Fields{"team": optionalText, "priority": optionalText},
	}
)

var builtins = Catalog{
	SearchKnowledge.Name:      SearchKnowledge,
	SearchSimilarTickets.Name: SearchSimilarTickets,
	SendReply.Name:            SendReply,
	AddNote.Name:              AddNote,
	Escalate.Name:             Escalate,
}

// IsBuiltin reports whether a name is a built-in tool's, which no other tool can have.
func IsBuiltin(name string) bool { return builtins[name] != nil }

// ChangesRecords reports whether an effect reaches beyond the conversation.
func ChangesRecords(e *pb.Effect) bool { return !IsBuiltin(e.Tool) }

// A Catalog holds one tenant's tools by name.
type Catalog map[string]*Tool

// NewCatalog returns a catalog of the built-in tools.
func NewCatalog() Catalog { return maps.Clone(builtins) }

// Risk returns a tool's declared level. An unknown tool is Critical.
func (c Catalog) Risk(name string) Risk {
	if t := c[name]; t != nil {
		return t.Risk
	}
	return Critical
}
