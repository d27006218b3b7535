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
	fieldHTMLPart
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
	// No other name: exports have columns such as "html_body", and reading one would change the digests of tickets sent earlier.
	fieldHTMLPart:       {"html_part"},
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

func (f field) isExpectation() bool {
	return f == fieldExpectedStatus || f == fieldExpectedIntent || f == fieldExpectedReason
}

func (f field) isAboutRequester() bool {
	return f == fieldRequesterID || f == fieldEmail || f == fieldPhone || f == fieldVerified
}

// fieldNames says which headers fill each field.
type fieldNames struct {
	// folded holds the headers that a field accepts, each passed through fold, the most trusted first.
	folded [fieldCount][]string
	// chosen holds the header that Options.Columns gives for a field, if any.
	chosen [fieldCount]string
}

// namesFor returns the usual headers of each field, as overridden by Options.Columns.
func namesFor(columns map[string]string) (fieldNames, error) {
	var names fieldNames
	for f, headers := range usualHeaders {
		for _, h := range headers {
			names.folded[f] = append(names.folded[f], fold(h))
		}
	}
	usual := names
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		f := slices.IndexFunc(usual.folded[:], func(headers []string) bool { return slices.Contains(headers, fold(name)) })
		if f < 0 {
			return names, fmt.Errorf("--column names the unknown field %q: use one of %s", name, allFields())
		}
		names.chosen[f] = columns[name]
		names.folded[f] = nil
	}
	// A header chosen for one field is no longer a usual name of another.
	for f, header := range names.chosen {
		if header == "" {
			continue
		}
		for other := range names.folded {
			if names.chosen[other] == "" {
				names.folded[other] = slices.DeleteFunc(names.folded[other], func(s string) bool { return s == fold(header) })
			}
		}
		names.folded[f] = []string{fold(header)}
	}
	return names, nil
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
// columns match one field, which is an error.
func (n *fieldNames) layout(headers []string) (layout, error) {
	columns := make(map[string][]int, len(headers))
	for i, h := range headers {
		name := fold(h)
		columns[name] = append(columns[name], i)
	}
	matched := layout{}
	var err error
	for f := range fieldCount {
		i := slices.IndexFunc(n.folded[f], func(name string) bool { return columns[name] != nil })
		if i < 0 {
			continue
		}
		found := columns[n.folded[f][i]]
		matched[f] = found[0]
		if len(found) == 1 {
			continue
		}
		// Between "id" and "_id", the exact name wins.
		exact := slices.DeleteFunc(slices.Clone(found), func(column int) bool {
			return headers[column] != f.String() && headers[column] != n.chosen[f]
		})
		if len(exact) == 1 {
			matched[f] = exact[0]
		} else {
			err = fmt.Errorf("both %q and %q could be the %s: rename one", headers[found[0]], headers[found[1]], f)
		}
	}
	return matched, err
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
