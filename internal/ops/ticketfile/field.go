package ticketfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/base/phrase"
)

// A field is a part of a Row that a column can fill.
type field int

const (
	fieldID field = iota
	fieldConversation
	fieldSubject
	fieldBody
	fieldLanguage
	fieldIntent
	fieldExpectedStatus
	fieldExpectedIntent
	fieldExpectedReason
	fieldFromAgent
	fieldHandBack
	fieldCreatedAt
	fieldRequesterID
	fieldEmail
	fieldPhone
	fieldVerified
	fieldCount
)

// usualHeaders lists, for each field, its own name and then what helpdesks
// call it, the most trusted first.
var usualHeaders = [fieldCount][]string{
	fieldID: {
		"id", "ticket id", "ticket number", "ticket no", "ticket", "case id", "case number", "message id",
		"id do ticket", "id do chamado", "número do ticket", "número do chamado", "protocolo", "chamado",
		"id del ticket", "id de ticket", "número de ticket", "conversation number",
	},
	fieldConversation: {
		"conversation_id", "conversation", "thread id", "id da conversa", "conversa", "id de conversación", "conversación",
	},
	fieldSubject: {"subject", "ticket subject", "title", "summary", "assunto", "título", "asunto"},
	fieldBody: {
		"body", "text", "description text", "description", "ticket description", "message", "message body", "content",
		"descrição", "mensagem", "texto", "corpo", "conteúdo", "descripción", "mensaje", "cuerpo", "contenido",
		"comment", "comentário", "utterance", "query", "question", "pergunta", "pregunta", "preview",
	},
	fieldLanguage:       {"language", "lang", "locale", "requester language", "idioma", "língua"},
	fieldIntent:         {"intent", "intenção", "intención", "label", "category", "categoria"},
	fieldExpectedStatus: {"expected_status", "expected outcome", "expected", "status esperado", "estado esperado"},
	fieldExpectedIntent: {"expected_intent", "intenção esperada", "intención esperada"},
	fieldExpectedReason: {"expected_reason", "motivo esperado"},
	fieldFromAgent:      {"from_agent"},
	fieldHandBack:       {"hand_back"},
	fieldCreatedAt: {
		"created_at", "created time", "created", "created date", "date created", "created on",
		"criado em", "data de criação", "hora de criação", "data de abertura",
		"creado el", "fecha de creación", "hora de creación", "date", "data", "fecha",
	},
	fieldRequesterID: {
		"requester_id", "customer id", "contact id",
		"id do solicitante", "id do cliente", "id do contato", "id del solicitante", "id del cliente",
	},
	fieldEmail: {
		"email", "requester email", "customer email", "contact email", "email address", "from email",
		"email do solicitante", "email do cliente", "email do contato", "email del solicitante",
		"correo del solicitante", "correo electrónico del solicitante", "correo electrónico", "correo",
		"from", "requester", "solicitante", "remetente", "remitente",
	},
	fieldPhone: {
		"phone", "requester phone", "customer phone", "phone number", "mobile phone", "work phone",
		"telefone", "celular", "teléfono",
	},
	fieldVerified: {"verified", "requester verified", "verificado"},
}

func (f field) String() string { return usualHeaders[f][0] }

// fieldNames says which headers fill each field.
type fieldNames struct {
	folded [fieldCount][]string
	chosen [fieldCount]string // by Options.Columns
}

func namesFor(columns map[string]string) (fieldNames, error) {
	var n fieldNames
	for f, headers := range usualHeaders {
		for _, h := range headers {
			n.folded[f] = append(n.folded[f], fold(h))
		}
	}
	usual := n
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		f := slices.IndexFunc(usual.folded[:], func(names []string) bool { return slices.Contains(names, fold(name)) })
		if f < 0 {
			return n, fmt.Errorf("--column names the unknown field %q: use one of %s", name, allFields())
		}
		n.chosen[f], n.folded[f] = columns[name], nil
	}
	// A header chosen for one field is no longer a usual name of another.
	for f, header := range n.chosen {
		if header == "" {
			continue
		}
		for other := range n.folded {
			if n.chosen[other] == "" {
				n.folded[other] = slices.DeleteFunc(n.folded[other], func(s string) bool { return s == fold(header) })
			}
		}
		n.folded[f] = []string{fold(header)}
	}
	return n, nil
}

func allFields() string {
	var names []string
	for f := range fieldCount {
		names = append(names, f.String())
	}
	return strings.Join(names, ", ")
}

// A layout gives the column of each field that has one.
type layout map[field]int

// layout matches headers to fields. It returns what it matched even if two
// columns claim one field, which is an error.
func (n *fieldNames) layout(headers []string) (layout, error) {
	columns := make(map[string][]int, len(headers))
	for i, h := range headers {
		name := fold(h)
		columns[name] = append(columns[name], i)
	}
	l := layout{}
	var err error
	for f := range fieldCount {
		i := slices.IndexFunc(n.folded[f], func(name string) bool { return columns[name] != nil })
		if i < 0 {
			continue
		}
		found := columns[n.folded[f][i]]
		l[f] = found[0]
		if len(found) == 1 {
			continue
		}
		// Between "id" and "_id", the exact name wins.
		exact := slices.DeleteFunc(slices.Clone(found), func(c int) bool {
			return headers[c] != f.String() && headers[c] != n.chosen[f]
		})
		if len(exact) == 1 {
			l[f] = exact[0]
		} else {
			err = fmt.Errorf("both %q and %q could be the %s: rename one", headers[found[0]], headers[found[1]], f)
		}
	}
	return l, err
}

// fold drops case, accents, spaces and punctuation, so that "E-mail " is "email".
// A header with nothing else, such as "#", stays as it is.
func fold(header string) string {
	folded := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, phrase.StripAccentsAndStyles(header))
	if folded == "" {
		return strings.TrimSpace(header)
	}
	return folded
}
