package intent

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/understand/embedding"
)

// These lists are function words and courtesies in English, Portuguese and Spanish, spelt
// as embedding.Words leaves them. No tenant's business belongs here.
var (
	// Conjunctions alone keep their accents, to tell "e" from "é".
	conjunctions = set("and but also plus however so because e mas porém também porque y pero además - – —")

	replyPrefixes = set("re res")

	additions = set("also additionally besides separately secondly plus another alem tambem outra ademas tambien otra")

	gratitude = set("thanks thank thx cheers appreciate appreciated grateful " +
		"obrigado obrigada obg grato grata agradeco valeu gracias agradezco")

	// A clause of nothing but these is a courtesy.
	pleasantries = set("hi hello hey dear good morning afternoon evening day there team support all sir madam " +
		"please kind best warm regards sincerely yours many very much so a lot in advance and you i we " +
		"hope this finds are well have nice great can could need some your help me question quick sorry " +
		"what do should check look into it advise verificar " +
		"ola oi prezados prezado prezada bom boa dia tarde noite tudo bem pessoal equipe por favor gentileza " +
		"atenciosamente att abraco abracos desde ja muito e preciso de uma ajuda podem pode ajudar " +
		"hola buenos buenas dias tardes noches saludos muchas necesito ayuda")

	// A clause with one of these wants something, however politely it ends.
	demands = set("please want need like can could would how why where when what still not no never cant cannot " +
		"dont didnt doesnt hasnt havent isnt wont but favor quero queria gostaria preciso pode podem como onde " +
		"quando cade ainda nao mas quiero necesito puede pueden donde cuando pero")
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

func anyIn(words []string, s map[string]bool) bool {
	return slices.ContainsFunc(words, func(w string) bool { return s[w] })
}

// isCourtesy reports whether c only greets, thanks or signs off.
func (c clause) isCourtesy() bool {
	const maxThanksWords = 8
	first := slices.IndexFunc(c.words, func(word string) bool { return !pleasantries[word] })
	if first < 0 {
		return true
	}
	rest := clause{words: c.words[first:], question: c.question}
	return gratitude[rest.words[0]] && len(rest.words) <= maxThanksWords && !rest.demands()
}

func (c clause) demands() bool { return c.question || anyIn(c.words, demands) }

// asks reports whether c is a question, or a demand that names its own object.
// "Please refund me" is neither: its object is in what came before.
func (c clause) asks() bool {
	return c.question || (c.demands() && slices.Contains(c.words, embedding.Number))
}

// isAddition reports whether c opens like a further request: "Also, can you…".
func (c clause) isAddition() bool {
	return anyIn(c.words[:min(len(c.words), 4)], additions)
}
