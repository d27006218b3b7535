package dialogue

import (
	"regexp"
	"strings"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// subjectTags are what mail programs and helpdesks add to a subject, such as "Re:" and "[#4521]".
var subjectTags = regexp.MustCompile(`(?i)\[[^]]*]|\(#\d+\)|\b(re|res|fwd?|enc|rv|aw)\s*:`)

func stripSubjectTags(subject string) string {
	return strings.Join(strings.Fields(subjectTags.ReplaceAllString(subject, " ")), " ")
}

// subjectCastsDoubt reports whether a new subject has a reservation, a hint of a retraction or of a correction,
// or a reference that the request lacked.
func (m Message) subjectCastsDoubt(request *pb.Request) bool {
	if m.Subject == "" {
		return false
	}
	subject := Message{Text: stripSubjectTags(m.Subject)}
	return reservations.occursIn(normalise(subject.Text)) ||
		subject.mayRetract() ||
		subject.has(corrections) ||
		subject.hasNewReference(request)
}
