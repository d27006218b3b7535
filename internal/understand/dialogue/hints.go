package dialogue

import (
	"slices"

	"github.com/interlock/interlock/internal/base/phrase"
)

// The hints: phrases that suggest what a message does, in English, Portuguese and Spanish. None lets a write run or ends a plan.
var (
	retractions = slices.Concat(phrase.Split(`
		never mind, nevermind, nvm, forget it, forget that, forget about, changed my mind, scratch that, disregard, no need,
			hold off, withdraw
		ignore my, ignore that, ignore this, ignore the, cancel that, cancel my request, cancel the request, please stop,
			please don't, keep it, keep the order, it's sorted, no longer need, no longer want
		deixa pra lá, deixa para lá, deixa quieto, esquece, esqueça, desconsidere, desconsidera, mudei de ideia, não precisa,
			desisti, desisto, já resolvi, já foi resolvido
		olvídalo, déjalo, no importa, cambié de opinión, cambié de idea, no hace falta, ya no quiero, ya no necesito`),
		phrase.Pairs("don't, dont, do not",
			"cancel, refund, change, return, send, do it, do that, do anything, bother, proceed, go ahead, need it, need the, "+
				"need a, want it, want the, want a, want to cancel"),
		phrase.Pairs("não", "cancele, cancelem, estorne, estornem, altere, faça, façam, quero mais, preciso mais, quero cancelar"),
		phrase.Pairs("no", "canceles, cancele, cancelen, lo canceles, lo hagas, lo hagan, quiero cancelar"))
	// stops are retractions only on their own: "I can't wait any longer" is not a retraction.
	stops = phrase.Split("no, stop, wait, hold on, cancel, não, pare, espera, espere, cancela, alto")

	corrections = phrase.Split(`
		instead, I meant, I'd rather, I would rather, wrong order, wrong number, wrong one, my mistake, typo, correction
		em vez, ao invés, quis dizer, número errado, pedido errado, me enganei, errei
		en vez, en lugar, quise decir, me equivoqué`)
	// hedges are corrections only beside a new value.
	hedges = phrase.Split(`
		actually, sorry, oops, no, wait, make that, make it, na verdade, desculpe, desculpa, ops, não, en realidad, perdón`)
	additions = phrase.Split("also, too, as well, another, and, também, outro, e, también, otro, y")
	negations = phrase.Split("no, not, isn't, isnt, don't, dont, never, neither, except, não, nem, nunca, exceto, ni, excepto")

	yeses = phrase.Split(`
		yes, yeah, yep, yup, y, sure, correct, right, exactly, confirm, confirmed, ok, okay, go ahead, do it, please do, that one
		sim, s, isso, exato, correto, certo, confirmo, confirmado, pode, pode sim, claro, esse mesmo
		sí, correcto, vale, adelante, de acuerdo`)
	gratitude = phrase.Split("thanks, thank, thx, ty, cheers, appreciate, appreciated, obrigado, obrigada, valeu, agradeço, gracias")
	noes      = phrase.Split("no, nope, nah, n, not, wrong, não, errado")

	greetings = phrase.Split(`
		hi, hello, hey, hi there, hello there, good morning, good afternoon, good evening
		oi, olá, bom dia, boa tarde, boa noite, tudo bem
		hola, buenos días, buenas tardes, buenas noches`)
	progressQuestions = phrase.Split(`
		news, update, updates, status, still waiting, how long, anyone, anybody, hurry, any word, following up
		novidade, novidades, notícia, notícias, aguardando, esperando, quanto tempo, alguém, e aí, previsão
		novedad, novedades, cuánto tiempo, alguien`)
	// fillers say nothing in an answer.
	fillers = phrase.Split(`
		the, a, my, it, it's, its, is, was, that, that's, this, one, order, number, option, for, about, with, I, mean, please,
			pls, thanks, thank you
		o, os, as, meu, é, foi, esse, este, pedido, número, opção, do, da, dos, de, sobre, por favor, obrigado, obrigada
		el, la, los, mi, es, ese, del, opción, gracias`)
	// longFillers are the fillers of several words.
	longFillers = slices.DeleteFunc(slices.Clone(fillers), func(f phrase.Folded) bool { return len(f.Words()) == 1 })

	// ordinals name the options of a question by their place in its list.
	ordinals = []phrase.List{
		phrase.Split("first, 1st, primeiro, primeira, primero, primera"), phrase.Split("second, 2nd, two, segundo, segunda"),
		phrase.Split("third, 3rd, three, terceiro, terceira, tercero, tercera"), phrase.Split("fourth, 4th, quarto, quarta, cuarto"),
		phrase.Split("fifth, 5th, quinto, quinta"),
	}

	callsForPerson = phrase.NewIndex(slices.Concat(
		phrase.Split(`
			a human, human agent, human being, live agent, real person, live person, um humano, atendente humano,
				atendimento humano, pessoa de verdade, un humano, persona real`),
		phrase.Pairs("talk to, speak to, speak with, talk with, chat with, connect me to, connect me with, transfer me to, "+
			"put me through to, get me, I want, I need",
			"a person, an agent, agent, human, a representative, a manager, your manager, a supervisor, an operator"),
		phrase.Pairs("talk to, speak to, speak with, talk with", "someone, somebody"),
		phrase.Pairs("falar com, quero, chame, chama", "atendente, um atendente, uma atendente, uma pessoa, o gerente, um gerente"),
		phrase.Split("falar com alguém, hablar con alguien, hablar con un agente, hablar con una persona, hablar con un asesor")))
	// wordsForPerson are calls for a person only on their own.
	wordsForPerson = phrase.Split("agent, human, person, representative, operator, atendente, humano, agente, asesor")
)
