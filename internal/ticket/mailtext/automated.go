package mailtext

import "strings"

// Automated reports whether headers mark a message as an automatic reply, a
// bounce or list mail, which answering could turn into a loop. Names may be in
// any case. Each header is judged alone, and why is a fixed sentence with none
// of the sender's text.
func Automated(headers map[string]string) (why string, ok bool) {
	for _, sign := range automationSigns {
		for name, value := range headers {
			if strings.EqualFold(name, sign.header) && sign.matches(strings.ToLower(strings.TrimSpace(value))) {
				return sign.kind + ", by its " + sign.header + " header", true
			}
		}
	}
	return "", false
}

// automationSigns are the headers that mark mail as automated. They are in order of precedence, the most specific first.
//
// An ignored customer costs more than an answered auto-responder. So Feedback-ID, which
// relays add to contact forms, is no sign, and neither is an
// X-Auto-Response-Suppress short of All, which people's mail carries too.
var automationSigns = [...]struct {
	header, kind string
	matches      func(value string) bool
}{
	{"Content-Type", "a delivery report", keyword("multipart/report")},
	{"X-Failed-Recipients", "a bounce", isSet},
	{"From", "a bounce", lazyPattern(`(?:^|<)(?:mailer-daemon|postmaster)(?:$|[@> ])`)},
	{"Auto-Submitted", "an automatic message", isSet},
	{"X-Autoreply", "an automatic reply", isSet},
	{"X-Autorespond", "an automatic reply", isSet},
	{"Subject", "an automatic reply", lazyPattern(
		`^(?:automatic reply|auto-?reply|out of office(?: autoreply)?|res(?:pos|pues)ta autom[aá]tica) ?:`)},
	{"Return-Path", "a bounce or automatic reply", keyword("<>", "<mailer-daemon>")},
	{"X-Auto-Response-Suppress", "an automatic message", keyword("all")},
	{"X-Loop", "an automatic message", keyword("yes", "true")},
	{"List-Id", "list mail", isSet},
	{"List-Unsubscribe", "list mail", isSet},
	{"Precedence", "bulk mail", keyword("bulk", "list", "junk", "auto_reply")},
}

// keyword returns a test for a value that is one of words, whatever parameters
// or comments follow it.
func keyword(words ...string) func(string) bool {
	return func(value string) bool {
		for _, word := range words {
			if rest, ok := strings.CutPrefix(value, word); ok && (rest == "" || strings.ContainsAny(rest[:1], ";,( \t")) {
				return true
			}
		}
		return false
	}
}

// isSet reports whether a header's value is anything but empty or a denial.
func isSet(value string) bool { return !keyword("", "no", "false")(value) }
