package dialogue

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/ticket/mailtext"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// RepeatedLines returns a ticket's subject and the lines of its signature, where an earlier message had them too.
//
// A subject and a signature are mostly the same in each mail, and sometimes hold the words that matter.
// So [Read] leaves out the repeated lines and keeps the new ones.
func RepeatedLines(ticket *pb.Accepted, earlier []*pb.Said) (repeated []string) {
	subject := ticket.GetUntrustedInput().GetSubject()
	sameSubject := func(said *pb.Said) bool { return stripSubjectTags(said.UntrustedSubject) == stripSubjectTags(subject) }
	if subject != "" && slices.ContainsFunc(earlier, sameSubject) {
		repeated = append(repeated, subject)
	}
	earlierLines := map[string]bool{}
	for _, said := range earlier {
		for line := range strings.Lines(said.UntrustedInput) {
			earlierLines[strings.TrimSpace(line)] = true
		}
	}
	for _, line := range mailtext.Read(mailtext.BodyOf(ticket.GetUntrustedInput())).Signature {
		if earlierLines[line] && !namesAction(normalise(line)) {
			repeated = append(repeated, line)
			delete(earlierLines, line) // list each line once
		}
	}
	return repeated
}
