package dialogue

// The phrases of the grammars, in English, Portuguese and Spanish. Apostrophes, accents and doubled letters make no difference.
var (
	affirmations = vocabularyOf(`
		yes, yse, yeah, yea, yeh, ya, yah, yep, yup, aye, sure, sure thing, for sure, of course, absolutely, definitely,
			certainly, indeed, affirmative
		ok, okay, okey, alright, all right, agreed, I agree, correct, exactly, confirm, confirmed, confirming, I confirm,
			approved, I approve
		go ahead, go on, go for it, proceed, do it, do that, do so, please do, let's do it, sounds good, looks good, I'm sure, I am sure
		that one, this one, that's the one, that is the one, that's right, that is right, that's what I want, that is what I want
		sim, aham, uhum, isso, isso mesmo, isso aí, exato, exatamente, correto, certo, certinho, confirmo, confirmado,
			confirmar, claro, com certeza, positivo
		pode, podem, pode ser, autorizo, concordo, de acordo, esse mesmo, essa mesma, este mesmo, é esse, vai em frente,
			siga em frente, beleza, blz
		sí, sip, correcto, exacto, así es, eso es, ese mismo, vale, dale, adelante, de acuerdo, por supuesto, desde luego,
			hazlo, háganlo, procede, proceda`)
	// outrightYeses are clear enough for a bare reference to follow: "yes, 1003" agrees, and "go ahead with 1003" may not.
	outrightYeses = vocabularyOf("yes, yeah, yep, yup, sim, sí, isso")
	// initials are a yes only on their own, since "y" also means "and".
	initials = vocabularyOf("y, s")

	courtesies = vocabularyOf(`
		please, pleas, pls, plz, kindly, thanks, thank you, thankyou, thank u, thx, ty, cheers, many thanks, thanks a lot,
			much appreciated, appreciate it, I appreciate it
		so much, very much, thanks again, thank you again, in advance, for your help, for the help, for checking, for asking,
			for confirming, great, perfect, lovely, awesome
		hi, hello, hey, hi there, hello there, hi team, good morning, good afternoon, good evening, regards, best regards,
			kind regards, have a nice day, have a good day
		sorry for the trouble, sorry for the hassle, sorry for the inconvenience, sorry about that, that would be great, that'd be great
		por favor, por gentileza, pf, pfv, obrigado, obrigada, muito obrigado, muito obrigada, obg, grato, grata, valeu, vlw,
			agradeço, pela ajuda, perfeito, ótimo
		oi, olá, bom dia, boa tarde, boa noite, abraço, atenciosamente, desculpa o transtorno, desculpe o transtorno
		porfa, xfa, gracias, muchas gracias, mil gracias, perfecto, genial, hola, buenos días, buenas tardes, buenas noches,
			saludos, perdón por las molestias`)

	// connectives join a yes to the words of its question.
	connectives = vocabularyOf(`
		it, that, this, the, my, of, and, with, now, right now, right away, asap, as soon as possible, in, on, just, then,
			for me, oh, ah, well, fine, good, entire, whole, all of it, all, everything, the whole thing, number, the answer is, I said
		it's, it is, that's, that is, that's it, that's all, I do, I would, I want to, I want you to, I'd like to,
			I'd like you to, I would like to, I would like you to, you can, you may
		o, a, e, é, do, da, meu, minha, esse, essa, este, está, tá, mesmo, agora, então, tudo, quero, desejo, que, seguir,
			prosseguir, fazer, número, com, td, inteiro, gostaria de, eu
		el, la, lo, mi, ese, es, ahora, todo, quiero, pueden`)

	// A message with one of the reservations is never a yes, even if the question has the same words.
	reservations = vocabularyOf(`
		no, not, nope, nah, don't, never, neither, but, however, though, although, only, if, unless, until, except, provided,
			when, after, before, or
		keep, wait, hold, stop, instead, rather, maybe, perhaps, later, edit, wrong, ignore, actually, yeah right, want it,
			want the, want my
		just the, just this, just that, just my, it's ok, it's okay, it is ok, that's ok, that's okay, it's alright,
			it's all right, that's alright, that's all right
		correct it, correct the, correct my, correct this, correct that, please correct, please confirm
		não, nunca, nem, mas, porém, só, somente, apenas, se, caso, quando, depois, antes, exceto, ou, manter, mantenha, espere,
			espera, talvez, errado
		quero o, quero a, quero meu, quero minha, quero esse, quero essa, quero este, quero tudo
		pero, solo, salvo, excepto, cuando, después, mantener, quizás, quiero el, quiero la, quiero mi, quiero ese, lo quiero,
			si pueden, si es`)

	// reasonsToCancel may stand beside a yes to cancelling. "I changed my mind" is not one, since it could mean either.
	reasonsToCancel = vocabularyOf(
		pairs("I ordered it, ordered it, I bought it, I ordered them, ordered", "by mistake, by accident, twice"),
		pairs("I don't, don't, I do not", "need it anymore, need them anymore, want it anymore, want them anymore, need it any more"),
		pairs("I no longer, no longer", "need it, need them, want it, want them"),
		pairs("I found, found",
			"it cheaper, them cheaper, it cheaper elsewhere, it cheaper somewhere else, them cheaper somewhere else"), `
		comprei errado, comprei por engano, pedi errado, desisti da compra, achei mais barato, não preciso mais dele,
			não quero mais o pedido
		lo pedí por error, lo compré por error, ya no lo necesito, ya no lo quiero`)

	denials = vocabularyOf(`
		no, nope, nah, n, no way, not anymore, not now, not at all, absolutely not, definitely not, I don't, I do not, don't,
			do not, não, não quero, negativo, no quiero`)

	// negators negate the rest of their clause. shortNegators negate only the next phrase, because "no" is
	// a negation in Spanish ("no cancelen") and often just an answer in English ("no I changed my mind").
	negators      = vocabularyOf("don't, do not, not, never, não, nunca")
	shortNegators = vocabularyOf("no, no me, no lo, no la")

	withdrawals = vocabularyOf(`
		never mind, nevermind, nvm, forget it, forget that, forget about, forget I asked, changed my mind, scratch that,
			disregard, no need, withdraw
		ignore, take that back, take it back, call it off, no longer needed, not needed, no longer necessary, no action needed,
			don't bother, I take back, retract, withdrawing, retracting
		deixa pra lá, deixa para lá, deixe para lá, deixa quieto, esquece, esqueça, desconsidere, desconsidera, desconsiderar,
			mudei de ideia, não precisa, desisti, desisto, retirar, abro mão
		olvídalo, olvídelo, olvida, déjalo, no importa, cambié de opinión, cambié de idea, he cambiado de opinión,
			no hace falta, no es necesario, ignora, ignoren, retiro`,
		pairs("cancel, drop, close, undo", "my request, the request, that request, this request"),
		pairs("cancele, cancelar, cancela, cancelem, cancelen, anulen, anular, retirar, encerrar",
			"minha solicitação, a solicitação, mi solicitud, la solicitud"),
		pairs("don't, do not", "do anything, proceed, go ahead"),
		pairs("não, no", "faça, façam, faça nada, prossiga, lo hagas, lo hagan, hagan nada"))

	// interjections are withdrawals only as a whole clause: "please stop" is one, and "stop this" is not.
	interjections = vocabularyOf("stop, abort, pare, don't, do not", pairs("don't, do not", "do it, do that"))

	// excuses may stand beside a retraction, but don't retract anything alone.
	excuses = vocabularyOf(`
		oh, ah, oops, no, ok, okay, wait, hold on, actually, sorry, my mistake, my bad, on second thought, on second thoughts,
			after all, anymore, any more, then, just
		I, I've, I have, you can, I want to, I'd like to, I would like to, for the trouble, for the confusion, anyway, all good,
			it's fine, it's ok
		it's sorted, sorted, all sorted, I sorted it out, sorted it out, it's resolved, it's been resolved, problem solved,
			I found it, found it, I was wrong, false alarm, we're good, it's all good, my error, I made a mistake, I'm, so, me,
			it was my mistake, my fault
		não, espera, desculpa, desculpe, na verdade, pode, eu, quero, gostaria de, mais, foi mal, erro meu, tá tudo certo,
			está tudo certo, favor, alarme falso, foi engano meu, foi engano, me enganei, já resolvi, já foi resolvido,
			já está resolvido, já achei
		perdón, lo siento, ya, mejor, me equivoqué, falsa alarma, fue error mío, fue un error, quiero, ya está resuelto, ya lo resolví`)

	// objects are what a retraction or a correction may speak of.
	objects = vocabularyOf(`
		it, it's, is, that, this, the, my, for, of, about, on, request, for order, on order, about order
		o, a, é, isso, meu, minha, do, da, de, do pedido, solicitação
		el, la, es, eso, mi, del, del pedido, solicitud`)
	// recordNouns are apart from objects, because "withdraw my order" asks for a cancellation and is no withdrawal.
	recordNouns = vocabularyOf("order, number, pedido, número")
	// lastMessages refer to the request only if the customer has written nothing since.
	lastMessages = vocabularyOf("message, email, last, previous, earlier, mensagem, mensaje, anterior")

	// amendments announce a correction.
	amendments = vocabularyOf(`
		I meant, I mean, meant, instead, actually, sorry, oops, no, make that, make it, wrong order, wrong number, wrong one,
			my mistake, typo, correction
		quis dizer, na verdade, desculpe, desculpa, ops, não, número errado, pedido errado, me enganei, errei
		quise decir, en realidad, perdón, me equivoqué`)

	// nameParticles are the words in lower case that a signature may have.
	nameParticles = vocabularyOf("of, and, at, the, de, da, do, dos, das, e, del, la, y, van, von")
)
