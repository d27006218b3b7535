package dialogue

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/ticket/mailtext"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A mail's subject and signature are mostly the same each time, and sometimes hold the words that matter.

// RepeatedLines returns a ticket's subject and the lines of its signature, where an earlier message had them too.
func RepeatedLines(ticket *pb.Accepted, earlier []*pb.Said) (repeated []string) {
	subject := ticket.GetUntrustedInput().GetSubject()
	if subject != "" && slices.ContainsFunc(earlier, func(s *pb.Said) bool { return bareSubject(s.UntrustedSubject) == bareSubject(subject) }) {
		repeated = append(repeated, subject)
	}
	seen := map[string]bool{}
	for _, said := range earlier {
		for line := range strings.Lines(said.UntrustedInput) {
			seen[strings.TrimSpace(line)] = true
		}
	}
	for _, line := range mailtext.Read(mailtext.BodyOf(ticket.GetUntrustedInput())).Signature {
		if seen[line] && !namesAction(normalise(line)) {
			repeated, seen[line] = append(repeated, line), false
		}
	}
	return repeated
}

// subjectMarks are what mail programs and helpdesks add to a subject, such as "Re:" and "[#4521]".
var subjectMarks = regexp.MustCompile(`(?i)\[[^]]*]|\(#\d+\)|\b(re|res|fwd?|enc|rv|aw)\s*:`)

func bareSubject(subject string) string {
	return strings.Join(strings.Fields(subjectMarks.ReplaceAllString(subject, " ")), " ")
}

// subjectObjects reports whether a new subject has a reservation, second thoughts or a number that the request lacked.
func (m Message) subjectObjects(r *pb.Request) bool {
	if m.Subject == "" {
		return false
	}
	subject := Message{Text: bareSubject(m.Subject)}
	return reservations.in(normalise(subject.Text)) || subject.mayRetract() || subject.has(corrections) || subject.hasNewReference(r)
}

// isAfterthought tells a line that says something from a name, a title, an address or a number.
func isAfterthought(line string) bool {
	if words := normalise(line); strings.ContainsAny(line, "?!") || reservations.in(words) || namesAction(words) {
		return true
	}
	words := strings.Fields(line)
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		lower := unicode.IsLower([]rune(word)[0]) && !strings.ContainsAny(strings.TrimRight(word, ".:"), "@./") && !strings.HasSuffix(word, ":")
		return lower && !nameParticles.in(normalise(word))
	})
}

func namesAction(words []string) bool {
	return slices.ContainsFunc(actions(), func(a action) bool { return a.verbs.in(words) })
}
