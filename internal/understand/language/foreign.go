package language

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// isForeign reports whether a word in lower case belongs to none of the known
// languages, by its letters or by being common in another.
func isForeign(word string) bool {
	if foreignWords()[word] {
		return true
	}
	return !isASCII(word) && (strings.ContainsFunc(word, isForeignLetter) || hasForeignAccents(word))
}

func isASCII(word string) bool { return utf8.RuneCountInString(word) == len(word) }

// hasForeignAccents spots Hungarian and Czech. In Portuguese and Spanish an
// acute marks the stress, so a word has one at most; French repeats only "é".
func hasForeignAccents(word string) bool {
	acutes := 0
	for _, r := range word {
		if strings.ContainsRune("áéíóú", r) {
			acutes++
		}
	}
	return acutes > 1 && strings.ContainsAny(word, "áíóú")
}

// isForeignLetter reports whether r is a Latin letter that no known language writes.
func isForeignLetter(r rune) bool {
	const rareLetters = "ºªœëï" // known languages have these, though accentLanguages doesn't list them
	return r >= utf8.RuneSelf && byAccent(r) == 0 && unicode.Is(unicode.Latin, r) && !strings.ContainsRune(rareLetters, r)
}

// foreignWords leaves out what a known language also has, such as the Galician
// "unha". It is model-written, with a line for each of Catalan, Galician,
// Romanian, Polish, Czech with Slovak, Croatian, Hungarian, Turkish, Swedish,
// Danish with Norwegian, Finnish, Indonesian, Tagalog and Vietnamese.
var foreignWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
amb els dels aquest aquesta aquests meva meves vull puc gràcies què però més són això perquè seva heu
miña grazas xa cun coa máis tamén quere podo
unde mea vreau multumesc pentru sunt acest aceasta fost poate trebuie
jest gdzie moje moja czy jak dla prosze dziekuje chce oraz lub tego przez zamówienie zamowienie jeszcze
kde jsem není nebo jako prosím chci objednávka alebo ako byl bol být tato
gdje nije kako hvala molim ili koji biti za
az egy hogy hol vagy nincs kérem köszönöm szeretném meg ez rendelésem
bir bu nerede icin için ile lütfen merhaba istiyorum veya yok siparisim
och inte jag är för ett mitt hej
og ikke jeg hvor ikkje til takk tak eller denne har hvis kunne
että missä minun kiitos olen ole tai tämä haluan
yang saya tidak untuk ini dengan pesanan belum sudah terima kasih dari
ang ng mga ko aking salamat nasaan
không tôi và hàng các`) {
		words[word] = true
	}
	return words
})
