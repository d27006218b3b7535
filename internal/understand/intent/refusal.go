package intent

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Most negatives report a problem: "it didn't arrive". The patterns here find
// those that refuse an action. Each sees one phrase, as words between spaces.

// opening matches the start of a phrase, and any words that may come before its verb.
const opening = `^ (?:(?:and|but|so|just|please|pls|kindly|actually|now|wait|no|ok|hi|hello|you|do|whatever|` +
	`e|mas|entao|so|por|favor|gentileza|oi|ola|y|pero) )*`

var (
	// No pattern matches a phrase without one of these, which is quicker to see.
	negatives = set("not no dont never didnt doesnt shouldnt mustnt wouldnt nao nunca nem " +
		"nevermind instead rather ignore disregard forget scratch undo withdraw stop reverse desfazer reverter " +
		"desconsidere desconsiderem desconsiderar esquece esqueca deixa desisti vez inves olvidelo")

	// What follows a wish is refused, whatever it is.
	wish = lazyRegexp(` (?:` +
		`(?:dont|not|no longer|didnt|never|doesnt|wouldnt) (?:really |actually |even )?` +
		`(?:want|wanna|wanted|wish|need|intend|mean|meant|like to|ask(?:ed)? (?:you )?to|have to)|` +
		`not (?:asking|looking|trying|requesting|going to)|no need|rather (?:you )?(?:not|didnt|than)|instead of|` +
		`(?:decided|prefer|you|asked|like|sure) not to|(?:should not|shouldnt|must not|mustnt)(?: be)?|` +
		`sure (?:that )?(?:you|they) (?:dont|do not)|(?:could|can|would|will) you (?:please )?not|` +
		`(?:ignore|disregard|withdraw|undo|forget) (?:about )?(?:my|the) (?:\w+ )?request|` +
		`(?:stop|undo|reverse|withdraw|ignore|disregard|desfazer|reverter|desconsider\w+) (?:the|my|o) (cancel\w+)|` +
		`(?:nao|nunca|nem) (?:quero|queria|queremos|desejo|pretendo|preciso|precisa|precisam|vou|gostaria|` +
		`e (?:para|pra|necessario|preciso)|era (?:para|pra)|estou pedindo|pedi (?:para|pra)|deve|devem)|` +
		`(?:para|pra|que|decidi|prefiro) nao (?:o |a )?(\w+(?:ar|em))|desisti d[eo] (cancel\w+)|(?:em vez|ao inves) de|` +
		`no (?:quiero|deseo|necesito|hace falta|es necesario)` +
		`) `)

	// A prohibition, such as "don't ship it", begins its phrase or follows "please". The pattern captures its verb.
	prohibition = lazyRegexp(`(?:` + opening + `|(?: please| pls| favor| 0) )(?:` +
		`(?:dont|do not) (\w+)|` +
		`(?:nao|nunca) (?:me |o |a )?(\w+(?:e|em|a|am|ar|er|ir))|` +
		`no (?:me |lo |la )(\w+(?:e|en|es))|no (\w+(?:e|en|es|ar)) (?:el|la|los|las|mi|mis|nada)` +
		`) `)

	// With these verbs, what looks like a prohibition is a report without its subject: "don't know where it is".
	reportVerbs = set("know understand remember recall recognize recognise see have get think like seem work " +
		"forget hesitate worry believe find receive " +
		"funciona funcionam aparece aparecem abre abrem carrega carregam chega chegam tem consta aceita aceitam " +
		"passa liga serve atualiza entra esta estava era havia consegue existe sabia responde respondem " +
		"chegaram vieram foram recebe reconhece finaliza sai da ha llega llegan tiene")

	// A withdrawal is a whole phrase that takes a request back without naming it.
	withdrawal = lazyRegexp(opening + `(?:never ?mind|scratch that|forget (?:it|that|about it)|` +
		`(?:dont|do not)(?: do (?:it|that|this))?|deixa (?:pra|para) la|esquece|esqueca|nao precisa(?: mais)?|olvidelo) $`)

	// In a sentence with one of the conditions, what follows a supposition is only supposed.
	conditions  = set("if unless otherwise else se senao caso si going ia")
	supposition = lazyRegexp(` (?:if (?:i|we)(?: were to| decide to| want to)?|(?:i will|ill|i am going to|im going to)(?: have to)?|` +
		`was going to|(?:se|caso) eu(?: quiser)?|(?:vou|irei)(?: ter que)?|eu ia|voy a) `)

	denials = set("not never wasnt werent isnt arent didnt doesnt dont hasnt havent wont nao nunca")
	// Words between a negative and its verb.
	auxiliaries = set("be been being am was were can could may should do did actually really even yet " +
		"fui foi foram vou estou esta me posso")

	// Words between a wish and what is wished.
	linkingWords = set("to you for mais que voces de")
)

// lazyRegexp compiles on first use, because every process imports this package and few of them classify.
func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// findRefusal returns what a phrase says not to do, or that it withdraws a request.
func findRefusal(words []string) (refused []string, withdrawn bool) {
	if !anyIn(words, negatives) {
		return nil, false
	}
	phrase := " " + strings.Join(words, " ") + " "
	if withdrawal().MatchString(phrase) {
		return nil, true
	}
	for _, pattern := range []*regexp.Regexp{wish(), prohibition()} {
		match := pattern.FindStringSubmatchIndex(phrase)
		if match == nil {
			continue
		}
		start := match[1] // the end of the match, unless a group captured the verb
		if verb := slices.IndexFunc(match[2:], func(i int) bool { return i >= 0 }); verb >= 0 {
			start = match[2+verb]
		}
		refused = strings.Fields(phrase[start:])
		for len(refused) > 0 && linkingWords[refused[0]] {
			refused = refused[1:]
		}
		if len(refused) > 0 && !reportVerbs[refused[0]] {
			return refused, false
		}
	}
	return nil, false
}

// findSupposition returns what a sentence only supposes or threatens: "cancel it", for
// "what if I cancel it?" and for "unless it comes today, I will cancel it".
func findSupposition(words []string) []string {
	if !anyIn(words, conditions) {
		return nil
	}
	sentence := " " + strings.Join(words, " ") + " "
	match := supposition().FindStringIndex(sentence)
	if match == nil {
		return nil
	}
	rest := strings.Fields(sentence[match[1]:])
	if len(rest) == 0 || auxiliaries[rest[0]] || reportVerbs[rest[0]] {
		return nil
	}
	return rest
}

// deniedStems returns the stem of each word that a plain negative applies to.
func deniedStems(words []string) []string {
	var stems []string
	negative := false
	for _, word := range words {
		switch {
		case denials[word]:
			negative = true
		case negative && !auxiliaries[word]:
			stems = append(stems, stem(word))
			negative = false
		}
	}
	return stems
}
