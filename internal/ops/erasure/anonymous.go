package erasure

import (
	"fmt"
	"slices"
)

// Ticket stands in for a name's field where the sender gave no name. The value is then the ticket's id.
const Ticket = "ticket"

// anonymousBeside sorts the anonymous tickets in a person's conversations. They are the person's if no other named
// requester wrote there, as when a visitor signs in part-way. Otherwise their ids are returned as doubtful.
func (d *directory) anonymousBeside(theirs, others []*entry) (sure []*entry, doubtful []string) {
	own, shared := conversationsOf(theirs), conversationsOf(others)
	for _, e := range d.anonymous {
		switch {
		case !own[e.conversation]:
		case shared[e.conversation]:
			doubtful = append(doubtful, e.ticket)
		default:
			sure = append(sure, e)
		}
	}
	return sure, sortedSet(doubtful)
}

// checkAnonymous refuses a ticket with a name, since erasing that alone would leave the rest of its sender's.
func (d *directory) checkAnonymous(ticket string) error {
	if !slices.ContainsFunc(d.anonymous, func(e *entry) bool { return e.ticket == ticket }) {
		return fmt.Errorf("no anonymous ticket %q is stored; one with a requester is erased by their name", ticket)
	}
	return nil
}

func conversationsOf(entries []*entry) map[string]bool {
	ids := map[string]bool{}
	for _, e := range entries {
		ids[e.conversation] = true
	}
	delete(ids, "")
	return ids
}
