// Package notice holds the notices: the few fixed texts that Interlock sends to customers outside any skill,
// such as the one that says that a person will reply.
package notice

import (
	"cmp"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

// The names of the notices.
const (
	HandedOver      = "handed_over"
	ApprovalPending = "approval_pending"
	Withdrawn       = "withdrawn"
	Confirm         = "confirm"
	NotConfirmed    = "not_confirmed"
	Greeting        = "greeting"
)

// Texts holds notices by name and language. A tenant's own texts replace the built-in ones.
type Texts map[string]map[string]string

var builtin = Texts{
	HandedOver: {
		"en": "We have passed your message to our team. A person will reply here.",
		"pt": "Encaminhamos sua mensagem para a nossa equipe. Uma pessoa vai responder por aqui.",
		"es": "Hemos pasado tu mensaje a nuestro equipo. Una persona te responderá por aquí.",
		"fr": "Nous avons transmis votre message à notre équipe. Une personne vous répondra ici.",
		"de": "Wir haben Ihre Nachricht an unser Team weitergegeben. Jemand wird Ihnen hier antworten.",
		"it": "Abbiamo inoltrato il tuo messaggio al nostro team. Una persona ti risponderà qui.",
		"nl": "We hebben je bericht doorgestuurd naar ons team. Een medewerker antwoordt je hier.",
	},
	ApprovalPending: {
		"en": "Your request needs a supervisor's approval. We will write here once it is decided.",
		"pt": "Sua solicitação precisa da aprovação de um supervisor. Avisaremos por aqui assim que houver uma decisão.",
		"es": "Tu solicitud necesita la aprobación de un supervisor. Te escribiremos por aquí cuando haya una decisión.",
	},
	Withdrawn: {
		"en": "Understood. We won't go ahead with that request.",
		"pt": "Entendido. Não vamos seguir com essa solicitação.",
		"es": "Entendido. No seguiremos adelante con esa solicitud.",
	},
	Confirm: {
		"en": "Before we change anything: is this the one you mean? Please answer yes or no.",
		"pt": "Antes de alterarmos qualquer coisa: é a este que você se refere? Responda sim ou não.",
		"es": "Antes de cambiar nada: ¿te refieres a este? Responde sí o no.",
	},
	NotConfirmed: {
		"en": "We have not made the change that we asked you about. If you still want it, please ask again.",
		"pt": "Não fizemos a alteração sobre a qual perguntamos. Se ainda a quiser, é só pedir de novo.",
		"es": "No hemos hecho el cambio por el que te preguntamos. Si aún lo quieres, pídelo de nuevo.",
	},
	Greeting: {
		"en": "Hello! How can we help?",
		"pt": "Olá! Como podemos ajudar?",
		"es": "¡Hola! ¿En qué podemos ayudarte?",
	},
}

// In returns a notice in the language of the first BCP 47 tag that has it, or "" if none does.
func (t Texts) In(name string, tags ...string) string {
	for _, tag := range tags {
		l, err := locale.Parse(tag)
		if err != nil || tag == "und" { // x/text would guess English for an undetermined language
			continue
		}
		if text := cmp.Or(t[name][l.Language()], builtin[name][l.Language()]); text != "" {
			return text
		}
	}
	return ""
}

// Check records what is wrong with a tenant's notices.
func (t Texts) Check(at yamlfile.Node) {
	for name, texts := range t {
		if builtin[name] == nil {
			at.Key(name).Errorf("unknown notice %q; there are %s", name, yamlfile.Choices(builtin))
		}
		for language, text := range texts {
			at := at.Key(name).Key(language)
			if !at.Check(locale.CheckLanguage(language)) {
				continue
			}
			if strings.TrimSpace(text) == "" || len(text) > limit.TextBytes {
				at.Errorf("a notice is a text of at most %d KiB, and can't be empty", limit.TextBytes>>10)
			}
		}
	}
}
