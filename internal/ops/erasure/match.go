package erasure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrAmbiguous means that a value is a name in several fields, and perhaps of several people.
var ErrAmbiguous = errors.New("the name may mean different people")

// A Match is who a customer turned out to be, and what may be theirs and is not selected. Each list is sorted.
type Match struct {
	// Customer is their id in the back office, if they have just one.
	Customer string
	// Names are those under which the selected tickets know them.
	Names []string
	// Sharers are the customers who have or had the given name, if there are several. Tickets matched to one of those are not selected.
	Sharers []string
	// Others are requesters who may be the same person: one gave a name of the other's, unproven, or they share or nearly share one.
	Others []string
	// Unattributed are anonymous tickets in a conversation in which both the customer and another requester wrote.
	Unattributed []string
	// Unchecked are requesters whose look-up failed, or who are linked to the customer and have a name that the tenant can't look up.
	Unchecked []string
	// Unknown are requesters who are linked to the customer, and may be the same person, deleted from the back office.
	Unknown []string
	// Uncompared counts the other requesters whom the back office can't tell from the customer. Nothing links them to the customer.
	Uncompared int
}

// A person is who is to be erased.
type person struct {
	// given are the meanings of the operator's name that exist.
	given []Name
	// customer is empty if they have no id in the back office, or several.
	customer string
}

// find returns the entries that are surely one person's.
func (d *directory) find(meanings []Name) (theirs []*entry, m Match, err error) {
	p, owners, err := d.identify(meanings)
	if err != nil {
		return nil, m, err
	}
	var rest []*entry
	for _, e := range d.entries {
		if d.isFrom(e, p) {
			theirs, m.Names = append(theirs, e), append(m.Names, e.name.Value, e.customer)
		} else {
			rest = append(rest, e)
		}
	}
	if len(owners) > 1 {
		m.Sharers = owners
	}
	mayBeTheirs, mayBeDeleted, isLinked := d.resemblance(p, meanings, theirs), d.deletion(p, theirs), linkage(theirs)
	var uncompared []string
	for _, e := range rest {
		lacksLookup := d.lacksLookupBetween(e, p, meanings)
		switch {
		case mayBeTheirs(e):
			m.Others = append(m.Others, e.name.Value)
		case d.lookupFailed(e, p), lacksLookup && isLinked(e):
			m.Unchecked = append(m.Unchecked, e.name.Value)
		case mayBeDeleted(e) && isLinked(e):
			m.Unknown = append(m.Unknown, e.name.Value)
		case lacksLookup, mayBeDeleted(e):
			uncompared = append(uncompared, e.name.Value)
		}
	}
	m.Customer, m.Names = p.customer, sortedSet(slices.DeleteFunc(m.Names, func(name string) bool { return name == "" }))
	m.Others, m.Unchecked, m.Unknown = sortedSet(m.Others), sortedSet(m.Unchecked), sortedSet(m.Unknown)
	anonymous, unattributed := d.anonymousBeside(theirs, rest)
	m.Unattributed, m.Uncompared = unattributed, len(sortedSet(uncompared))
	return append(theirs, anonymous...), m, nil
}

// identify refuses meanings that can't be shown to be of one person. It also returns the customers who have them.
func (d *directory) identify(meanings []Name) (p person, owners []string, err error) {
	var described []string
	allOwned := true
	for _, n := range meanings {
		if d.backOffice[n].GetRefused() {
			return p, nil, fmt.Errorf("%w: the back office answered the look-up of %s with an error", ErrLookup, n)
		}
		if len(meanings) == 1 || d.exists(n) {
			p.given, owners, described = append(p.given, n), append(owners, d.owners(n)...), append(described, n.String())
			// An address is one person's, even where it also serves as an id.
			allOwned = allOwned && (len(d.owners(n)) > 0 || strings.Contains(n.Value, "@"))
		}
	}
	owners = sortedSet(owners)
	if len(p.given) > 1 && (len(owners) > 1 || !allOwned) {
		return p, nil, fmt.Errorf("%w: %s", ErrAmbiguous, strings.Join(described, ", "))
	}
	if len(owners) == 1 {
		p.customer = owners[0]
	}
	return p, owners, nil
}

// isFrom goes by the customer that a ticket was matched to when it ran, since a name may have passed to another.
func (d *directory) isFrom(e *entry, p person) bool {
	if e.customer != "" {
		return e.customer == p.customer
	}
	owners := d.owners(e.name)
	return slices.Contains(p.given, e.name) || len(owners) == 1 && owners[0] == p.customer
}

// resemblance returns a test for the entries that hold one of a person's names, or are filed under something like one.
func (d *directory) resemblance(p person, meanings []Name, theirs []*entry) func(*entry) bool {
	isTheirs := func(n Name) bool { return slices.Contains(p.given, n) || slices.Contains(d.owners(n), p.customer) }
	spellings := map[string]bool{loosely(meanings[0].Value): true, loosely(p.customer): true}
	for _, e := range theirs {
		for _, n := range e.names() {
			spellings[loosely(n.Value)] = true
		}
	}
	delete(spellings, "")
	return func(e *entry) bool {
		if slices.ContainsFunc(e.beside, isTheirs) || e.customer == "" && isTheirs(e.name) {
			return true
		}
		isAnothers := len(p.given) > 0 && (e.customer != "" || len(d.owners(e.name)) > 0)
		return !isAnothers && spellings[loosely(e.name.Value)]
	}
}

// linkage returns a test for the entries that share a conversation or a name with one of a person's.
func linkage(theirs []*entry) func(*entry) bool {
	conversations, names := conversationsOf(theirs), map[Name]bool{}
	for _, e := range theirs {
		for _, n := range e.names() {
			names[n] = n.Value != ""
		}
	}
	return func(e *entry) bool {
		return conversations[e.conversation] || slices.ContainsFunc(e.names(), func(n Name) bool { return names[n] })
	}
}

func (d *directory) isUnmatched(e *entry) bool { return e.customer == "" && len(d.owners(e.name)) == 0 }

// lookupFailed reports whether a look-up that gave an error might have shown an entry to be a person's.
func (d *directory) lookupFailed(e *entry, p person) bool {
	return p.customer != "" && d.isUnmatched(e) && d.backOffice[e.name].GetRefused()
}

// lacksLookupBetween reports whether a look-up that the tenant lacks might have shown an entry to be a person's.
func (d *directory) lacksLookupBetween(e *entry, p person, meanings []Name) bool {
	if p.customer != "" {
		return d.isUnmatched(e) && d.lacksLookup(e.name)
	}
	given := p.given
	if len(given) == 0 {
		given = meanings[:1]
	}
	return slices.ContainsFunc(given, func(n Name) bool { return d.lacksLookup(n) && n.Field != e.name.Field })
}

// deletion returns a test for the entries that only a deleted record of the back office could have linked to a person.
func (d *directory) deletion(p person, theirs []*entry) func(*entry) bool {
	today := d.customersToday()
	isCustomer := today[p.customer] || slices.ContainsFunc(p.given, func(n Name) bool { return len(d.backOffice[n].GetCustomers()) > 0 })
	hadAccount := slices.ContainsFunc(theirs, (*entry).hadAccount)
	return func(e *entry) bool {
		switch {
		case isCustomer || !d.isUnknownToday(e.name):
			return false
		case p.customer != "": // a name that the log has matched is known to be another's
			return len(d.owners(e.name)) == 0
		default:
			return !today[e.customer] && (hadAccount || e.hadAccount())
		}
	}
}
