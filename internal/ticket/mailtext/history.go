package mailtext

import (
	"regexp"
	"strings"
	"sync"
)

// maxMarkerLength is the longest line that can introduce history or a
// signature. The limit keeps regular expressions from scanning whole paragraphs.
const maxMarkerLength = 300

// lazyPattern returns a test for short lines that ignores case, and compiles
// its expression on first use.
func lazyPattern(expr string) func(line string) bool {
	re := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expr) })
	return func(line string) bool { return len(line) <= maxMarkerLength && re().MatchString(line) }
}

var (
	isDivider = lazyPattern(`^(?:-{2,} ?(?:original message|forwarded message|reply message|` +
		`mensagem (?:original|encaminhada|reencaminhada)|mensaje (?:original|reenviado)|` +
		`message d'origine|ursprüngliche nachricht) ?-{2,}|` +
		`(?:begin forwarded message|início da mensagem (?:re)?encaminhada|inicio del mensaje reenviado):|` +
		`[#=-]{2,}.*(?:above this line|acima desta linha|encima de esta línea).*)$`)
	opensAttribution = lazyPattern(`^(?:(?:on|em|no dia|el|le|am|il|op) |\d{1,4}[-./]\d\d?[-./]\d)`)
	endsAttribution  = lazyPattern(`(?:wrote|escreveu|escribi[oó]|a écrit|ha scritto|(?:schrieb|schreef) .*)\s?:$`)
	hasAddress       = lazyPattern(`\w@\w`)
	hasTimeOfDay     = lazyPattern(`\d[:h]\d\d`)
	hasMailDate      = lazyPattern(`^on (?:mon|tue|wed|thu|fri|sat|sun), .*\d{4}`)
	isHorizontalRule = lazyPattern(`^(?:_{8,}|-{8,})$`)
)

// isQuoted reports whether a line starts with a quote mark, and not with
// "greater than", as ">5 days late" does.
func isQuoted(line string) bool {
	rest, ok := strings.CutPrefix(line, ">")
	return ok && (rest == "" || !strings.ContainsRune("0123456789$=", rune(rest[0])))
}

// withoutHistory blanks quoted lines and their attributions, which keeps
// answers written below or between them. History that has no quote marks runs
// to the end of the message, and is returned as enclosed if it may be a
// forwarded message or a contact form.
func withoutHistory(lines []string) (own, enclosed []string) {
	own = make([]string, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if line == "" || isQuoted(line) {
			own = append(own, "")
			continue
		}
		introLines, certain := attribution(lines[i:])
		divider := introLines == 0 && isDivider(line)
		if divider {
			introLines = 1
		}
		switch {
		case introLines > 0 && isQuoted(firstText(lines[i+introLines:])):
			i += introLines - 1 // skip the introduction; the quoted lines are blanked as they come
		case certain:
			return own, nil
		case divider, isHeaderBlock(lines[i:]), isHorizontalRule(line) && isHeaderBlock(lines[i+1:]):
			return own, lines[i:]
		default:
			own = append(own, line)
		}
	}
	return own, nil
}

// attribution returns how many of the first lines say who wrote what follows,
// as in "On Monday, Ana wrote:", which mail programs wrap. It is certain only
// with an address or a program's date, since customers write such sentences too.
func attribution(lines []string) (lineCount int, certain bool) {
	if !opensAttribution(lines[0]) {
		if strings.HasSuffix(lines[0], ":") && endsAttribution(lines[0]) && hasAddress(lines[0]) {
			return 1, false
		}
		return 0, false
	}
	for i, line := range lines[:min(len(lines), 3)] {
		startsAnother := i > 0 && opensAttribution(line)
		if line == "" || line == ">" || startsAnother {
			break
		}
		if !strings.HasSuffix(line, ":") {
			continue
		}
		whole := strings.Join(lines[:i+1], " ")
		if endsAttribution(whole) {
			return i + 1, hasAddress(whole) || hasTimeOfDay(whole) || hasMailDate(whole)
		}
		if hasAddress(whole) && hasTimeOfDay(whole) { // in a language that isn't listed
			return i + 1, false
		}
	}
	return 0, false
}

// isHeaderBlock reports whether lines start with the From, Sent, To and
// Subject that Outlook puts above history. From, To and Date alone may be an
// itinerary, and a contact form has From and Subject.
func isHeaderBlock(lines []string) bool {
	lines = lines[:min(len(lines), 10)]
	for len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	if len(lines) == 0 {
		return false
	}
	if name := headerName(lines[0]); name != "from" && name != "de" && name != "von" {
		return false
	}
	fields := 0
	onlyMailHas := hasAddress(lines[0]) // whether the block has something that an itinerary would not
	for _, line := range lines[1:] {
		switch headerName(line) {
		case "sent", "enviado", "enviada", "enviado em", "enviada em", "enviado el", "envoyé", "gesendet",
			"subject", "assunto", "asunto", "objet", "betreff":
			fields++
			onlyMailHas = true
		case "to", "para", "à", "an", "cc", "date", "data", "fecha", "datum":
			fields++
		}
	}
	return onlyMailHas && fields >= 2
}

// headerName returns the name in "Name: value", which may be in *bold*.
func headerName(line string) string {
	name, _, ok := strings.Cut(line[:min(len(line), 16)], ":")
	if !ok {
		return ""
	}
	return strings.ToLower(strings.Trim(name, "* \u00a0"))
}

func firstText(lines []string) string {
	for _, line := range lines {
		if line != "" {
			return line
		}
	}
	return ""
}
