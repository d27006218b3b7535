package mailtext

import "strings"

// Automated reports whether headers mark a message as an automatic reply, a
// bounce or list mail, which answering could turn into a loop. Names may be in
// any case. Each header is judged alone, and why is a fixed sentence with none
// of the sender's text.
func Automated(headers map[string]string) (why string, ok bool) {
	first := len(signs)
	for name, value := range headers {
		for i, s := range signs[:first] {
			if strings.EqualFold(name, s.header) && s.in(strings.ToLower(strings.TrimSpace(value))) {
				first = i
				break
			}
		}
	}
	if first == len(signs) {
		return "", false
	}
	return signs[first].kind + ", by its " + signs[first].header + " header", true
}

// signs are in order of precedence, the most specific first.
//
// An ignored customer costs more than an answered robot. So Feedback-ID, which
// relays add to contact forms, is no sign, and neither is an
// X-Auto-Response-Suppress short of All, which people's mail carries too.
var signs = [...]struct {
	header, kind string
	in           func(value string) bool
}{
	{"Content-Type", "a delivery report", keyword("multipart/report")},
	{"X-Failed-Recipients", "a bounce", affirmed},
	{"From", "a bounce", lazyPattern(`(?:^|<)(?:mailer-daemon|postmaster)(?:$|[@> ])`)},
	{"Auto-Submitted", "an automatic message", affirmed},
	{"X-Autoreply", "an automatic reply", affirmed},
	{"X-Autorespond", "an automatic reply", affirmed},
	{"Subject", "an automatic reply", lazyPattern(
		`^(?:automatic reply|auto-?reply|out of office(?: autoreply)?|res(?:pos|pues)ta autom[aá]tica) ?:`)},
	{"Return-Path", "a bounce or automatic reply", keyword("<>", "<mailer-daemon>")},
	{"X-Auto-Response-Suppress", "an automatic message", keyword("all")},
	{"X-Loop", "an automatic message", keyword("yes", "true")},
	{"List-Id", "list mail", affirmed},
	{"List-Unsubscribe", "list mail", affirmed},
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

func affirmed(value string) bool { return !keyword("", "no", "false")(value) }
