package mailtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A signature that no "--" announces is at most this long, in lines with text
// and in words a line. Anything longer may be the request itself.
const (
	maxSignatureLines = 10
	maxSignatureWords = 10
)

var (
	isAdvert = lazyPattern(`^(?:(?:sent (?:from|via|with|using)|enviad[oa] (?:d[oa]|de|desde|pelo|via|a partir do)|` +
		`get|obter o|baixe o|obtener) (?:my |meu |mi |the )?(?:smartphone |celular |telefone )?` +
		`(?:iphone|ipad|android|samsung|galaxy|huawei|xiaomi|blackberry|outlook|yahoo|gmail|proton|mail|email|correo|` +
		`windows|mobile|phone|smartphone|celular|m[oó]vil)(?: [\pL\d]+){0,3}(?: ?<\S+>)?\.?)$`)
	isFarewell = lazyPattern(`^(?:(?:(?:best|kind|kindest|warm|warmest|with) )?(?:regards|wishes)|best|all the best|` +
		`(?:yours )?(?:sincerely|faithfully|truly)|atenciosamente|att|atte|abs|(?:um )?abraços?|cordialmente|` +
		`(?:com os )?(?:melhores )?cumprimentos|atentamente|(?:un )?saludos?(?: cordiales)?)` +
		`(?:[,.!]*|,(?-i:(?: \p{Lu}[\pL'.-]*){1,3}))$`)
	isThanks = lazyPattern(`^(?:(?:many )?thanks(?: again| in advance| (?:and|&) regards)?|thank you|cheers|` +
		`(?:muito )?obrigad[oa]|grat[oa]|(?:muchas )?gracias)[,.!]*$`)
	isReference  = lazyPattern(`\b(?:order|invoice|pedido|encomenda|fatura|factura)\b.*\d|^#\d`)
	isPostscript = lazyPattern(`^(?:p\.? ?[sd]|obs)\b`)
	isDisclaimer = lazyPattern(`^(?:confidentiality notice|disclaimer:|aviso (?:legal|de confidencialidad)|` +
		`(?:this (?:e-?mail|message)|est[ae] (?:mensagem|e-?mail|mensaje|correo))\b.*` +
		`(?:(?:is|are|may contain|contains|pode conter|cont[eé]m|puede contener|contiene)\b.*confiden[tc]ia|intended (?:only|solely)))`)
)

// withoutSignature removes the sender's signature, the mail program's and a
// legal footer. A postscript stays, as does a closing "Thanks", which may be
// all that the message says.
func withoutSignature(lines []string) []string {
	lines = slices.DeleteFunc(slices.Clone(lines), isAdvert)
	end := slices.IndexFunc(lines, func(line string) bool {
		return line == "--" || line == "—" || startsDisclaimer(line)
	})
	if end < 0 {
		end = len(lines)
	}
	postscript := slices.IndexFunc(lines, isPostscript)
	if postscript < 0 {
		postscript = len(lines)
	}
	own := withoutSignOff(lines[:min(end, postscript)])
	if postscript <= end {
		return slices.Concat(own, []string{""}, withoutSignOff(lines[postscript:end]))
	}
	return slices.Concat(own, []string{""}, lines[postscript:])
}

// startsDisclaimer looks only at the start of a line, since a legal footer is often one long paragraph.
func startsDisclaimer(line string) bool { return isDisclaimer(line[:min(len(line), maxMarkerLength)]) }

// signature returns the lines that withoutSignature removed, except farewells, adverts and the paragraph of a legal footer.
func signature(lines, kept []string) (removed []string) {
	isKept := map[string]bool{}
	for _, line := range kept {
		isKept[line] = true
	}
	inDisclaimer := false
	for _, line := range lines {
		if line == "" {
			inDisclaimer = false
			continue
		}
		inDisclaimer = inDisclaimer || startsDisclaimer(line)
		if !inDisclaimer && !isKept[line] && !isAdvert(line) && !isFarewell(line) {
			removed = append(removed, line)
		}
	}
	return removed
}

// withoutSignOff removes a closing like "Regards,", a name and contact details.
func withoutSignOff(lines []string) []string {
	below := "" // the next line down that has text
	seen := 0
	for i, line := range slices.Backward(lines) {
		if line == "" {
			continue
		}
		nameFollows := isName(below)
		switch {
		// A comma says that a name follows, however it is typed.
		case isFarewell(line) && (below == "" || nameFollows || strings.Contains(line, ",")):
			return lines[:i]
		case nameFollows && isThanks(line):
			return lines[:i+1]
		}
		seen++
		if seen > maxSignatureLines || isSentence(line) || isReference(line) {
			break
		}
		below = line
	}
	return lines
}

// isName reports whether line could be a person's name: a few words without
// digits, the last of them capitalised unless it stands alone.
func isName(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 || len(words) > 5 || strings.ContainsAny(line, "0123456789?!:") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(words[len(words)-1])
	return len(words) == 1 || unicode.IsUpper(first)
}

// isSentence tells prose from a title, an address or a phone number, which
// have few words in lower case.
func isSentence(line string) bool {
	words, lower := 0, 0
	for word := range strings.FieldsSeq(line) {
		first, _ := utf8.DecodeRuneInString(word)
		if unicode.IsLetter(first) {
			words++
		}
		if unicode.IsLower(first) && !strings.ContainsAny(word, "@/") {
			lower++
		}
		if words > maxSignatureWords || lower > 3 {
			return true
		}
	}
	return strings.HasSuffix(line, "?")
}
