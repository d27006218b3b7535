package dialogue

import (
	"slices"
	"sync"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An action is a kind of change that customers ask for, such as a cancellation.
type action struct {
	verbs    vocabulary // "cancel"
	nouns    vocabulary // "cancellation"
	refusals vocabulary // "don't cancel", "stop the cancellation", "keep it"
}

// actionWords are the lists that an action is built from.
type actionWords struct {
	// The English verbs are apart from the Portuguese and Spanish ones, since "no cancel" is no refusal and "no cancele" is.
	englishVerbs, iberianVerbs string
	nouns                      string
	// otherRefusals are those that newAction doesn't make from the verbs and nouns.
	otherRefusals string
}

// The words before a verb or a noun that make a refusal of it.
const (
	beforeEnglishVerb = "don't, do not, no need to, don't need to, don't want to, do not want to, don't want you to, no longer want to"
	beforeIberianVerb = "não, não quero, não quero mais, não precisa, não precisa mais, no, no lo, no me, no quiero, " +
		"ya no quiero, no hace falta"
	beforeNoun = "don't want, don't need, do not want, do not need, no longer want, no longer need, no need for, cancel, stop, " +
		"forget, drop, skip, undo, void, call off, don't send, do not send, don't process, do not process, don't issue, " +
		"não quero, não quero mais, não preciso, não preciso mais, não precisa, não precisa mais, cancele, cancelar, cancela, " +
		"cancelem, cancelen, anulen, não façam, no hagan, no quiero, ya no quiero, ya no necesito"
	determiners = "a, the, my, that, o, do, meu, o meu, o pedido de, meu pedido de, el, la, mi"
)

// keepTheOrder refuses any action that would take the order away.
const keepTheOrder = "keep it, keep the order, keep my order, keep order, I'll keep it, I will keep it, I'll keep the order, " +
	"I want to keep it, I want to keep the order, " +
	"vou ficar com ele, vou ficar com o pedido, mantenha o pedido, quero manter o pedido, me lo quedo"

func newAction(words actionWords) action {
	return action{
		verbs: vocabularyOf(words.englishVerbs, words.iberianVerbs),
		nouns: vocabularyOf(words.nouns),
		refusals: vocabularyOf(
			pairs(beforeEnglishVerb, words.englishVerbs),
			pairs(beforeIberianVerb, words.iberianVerbs),
			pairs(beforeNoun, pairs(determiners, words.nouns)),
			words.otherRefusals,
		),
	}
}

// actions are built at their first use, because building them takes longer than all the rest of a command's start.
var actions = sync.OnceValue(func() []action {
	return []action{
		newAction(actionWords{
			englishVerbs: "cancel, cancle",
			iberianVerbs: "cancelar, canselar, cancele, cancela, cancelem, cancelen, canceles, cancelemos, cancélalo, " +
				"cancélenlo, cancelarlo",
			nouns:         "cancellation, cancelamento, cancelación",
			otherRefusals: keepTheOrder + ", don't need it cancelled, don't want it cancelled",
		}),
		newAction(actionWords{
			englishVerbs:  "refund",
			iberianVerbs:  "estornar, estorne, estornem, reembolsar, reembolse, reembolsem, reembolsen",
			nouns:         "refund, estorno, reembolso",
			otherRefusals: "no refund needed",
		}),
		newAction(actionWords{
			englishVerbs:  "return",
			iberianVerbs:  "devolver, devolva, devuelvan",
			nouns:         "return, devolução, devolución",
			otherRefusals: keepTheOrder,
		}),
		newAction(actionWords{
			englishVerbs:  "exchange",
			iberianVerbs:  "trocar, troque",
			nouns:         "exchange, troca",
			otherRefusals: keepTheOrder,
		}),
		newAction(actionWords{
			englishVerbs:  "change, update",
			iberianVerbs:  "alterar, altere, mudar, mude, cambiar, cambie, cambien",
			nouns:         "change, alteração, mudança, cambio",
			otherRefusals: "leave it as it is, leave it as is",
		}),
	}
})

// actionsOf returns what a request is to do, going by the names that the operator gave its intent and its skill.
func actionsOf(request *pb.Request) []action {
	names := normalise(request.GetHeader().GetIntent() + " " + request.GetHeader().GetSkill())
	return slices.DeleteFunc(slices.Clone(actions()), func(a action) bool { return !a.verbs.occursIn(names) })
}

// mentionsActionOf reports whether the message speaks of what a request is to do.
func (m Message) mentionsActionOf(request *pb.Request) bool {
	words := normalise(m.Text)
	return slices.ContainsFunc(actionsOf(request), func(a action) bool { return a.verbs.occursIn(words) || a.nouns.occursIn(words) })
}

// namesAction reports whether the words have the verb of any action.
func namesAction(words []string) bool {
	return slices.ContainsFunc(actions(), func(a action) bool { return a.verbs.occursIn(words) })
}

// sameAction reports whether two words name one action, as "cancelar", "cancele" and "cancelamento" do.
func sameAction(first, second string) bool {
	return slices.ContainsFunc(actions(), func(a action) bool { return a.isNamedBy(first) && a.isNamedBy(second) })
}

func (a action) isNamedBy(word string) bool { return a.verbs[word] || a.nouns[word] }
