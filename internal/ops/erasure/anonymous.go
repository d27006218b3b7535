package erasure

import (
	"fmt"
	"slices"
)

// Ticket takes the place of a Name's field to select one anonymous ticket. The Name's value is then the ticket's id.
const Ticket = "ticket"

// attributeAnonymous decides on the anonymous tickets in a person's conversations. They are the person's if no other named
// requester wrote there, as when a visitor signs in part-way. Otherwise their ids are returned as doubtful.
func (d *directory) attributeAnonymous(theirs, others []*entry) (sure []*entry, doubtful []string) {
	own := conversationsOf(theirs)
	shared := conversationsOf(others)
	for _, e := range d.anonymous {
		if !own[e.conversation] {
			continue
		}
		if shared[e.conversation] {
			doubtful = append(doubtful, e.ticket)
		} else {
			sure = append(sure, e)
		}
	}
	return sure, sortedSet(doubtful)
}

// checkAnonymous refuses a ticket with a name, since erasing that alone would leave its sender's other tickets.
func (d *directory) checkAnonymous(ticket string) error {
	if !slices.ContainsFunc(d.anonymous, func(e *entry) bool { return e.ticket == ticket }) {
		return fmt.Errorf("no anonymous ticket %q is stored; one with a requester is erased by their name", ticket)
	}
	return nil
}

// conversationsOf returns the set of the entries' conversation ids.
func conversationsOf(entries []*entry) map[string]bool {
	ids := map[string]bool{}
	for _, e := range entries {
		ids[e.conversation] = true
	}
	delete(ids, "")
	return ids
}
