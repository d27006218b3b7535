package erasure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrAmbiguous means that a value is a name in several fields, and perhaps of several people.
var ErrAmbiguous = errors.New("the name may mean different people")

// A Match says who the customer turned out to be, and what may be theirs but is not selected. Each list is sorted.
//
// Another requester is linked to the customer if the two wrote in one conversation or gave the same name.
type Match struct {
	// Customer is their id in the back office, if they have just one.
	Customer string
	// Names are those under which the selected tickets know them.
	Names []string
	// Sharers are the customers who have or had the given name, if there are several.
	// Tickets that were matched to one of those are not selected.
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

// A person is the one whose data is to be erased.
type person struct {
	// given are those meanings of the operator's input that exist.
	given []Name
	// customer is their id in the back office. It is empty if they have none, or several.
	customer string
}

// find returns the entries that are surely one person's, and reports those that may be.
func (d *directory) find(meanings []Name) ([]*entry, Match, error) {
	target, customers, err := d.identify(meanings)
	if err != nil {
		return nil, Match{}, err
	}
	var theirs, rest []*entry
	for _, e := range d.entries {
		if d.isFrom(e, target) {
			theirs = append(theirs, e)
		} else {
			rest = append(rest, e)
		}
	}
	match := newComparison(d, target, meanings, theirs).doubtsAbout(rest)
	match.Customer = target.customer
	match.Names = filedNames(theirs)
	if len(customers) > 1 {
		match.Sharers = customers
	}
	anonymous, unattributed := d.attributeAnonymous(theirs, rest)
	match.Unattributed = unattributed
	return append(theirs, anonymous...), match, nil
}

// identify returns the person whom the meanings name, and the customers who have or had any of those names.
// It refuses several meanings that can't be shown to be of one person.
func (d *directory) identify(meanings []Name) (target person, customers []string, err error) {
	var described []string
	mayBeAnothers := false
	for _, name := range meanings {
		if d.backOffice[name].GetRefused() {
			return person{}, nil, fmt.Errorf("%w: the back office answered the look-up of %s with an error", ErrLookup, name)
		}
		if len(meanings) > 1 && !d.exists(name) {
			continue
		}
		target.given = append(target.given, name)
		customers = append(customers, d.customersWith(name)...)
		described = append(described, name.String())
		// A name that no customer has could be anybody's. But an address is one person's, even where it also serves as an id.
		if len(d.customersWith(name)) == 0 && !strings.Contains(name.Value, "@") {
			mayBeAnothers = true
		}
	}
	customers = sortedSet(customers)
	if len(target.given) > 1 && (len(customers) > 1 || mayBeAnothers) {
		return person{}, nil, fmt.Errorf("%w: %s", ErrAmbiguous, strings.Join(described, ", "))
	}
	if len(customers) == 1 {
		target.customer = customers[0]
	}
	return target, customers, nil
}

// isFrom reports whether an entry is surely a person's. The customer that a ticket was matched to when it ran decides,
// since its name may have passed to somebody else.
func (d *directory) isFrom(e *entry, target person) bool {
	if e.customer != "" {
		return e.customer == target.customer
	}
	if slices.Contains(target.given, e.name) {
		return true
	}
	customers := d.customersWith(e.name)
	return len(customers) == 1 && customers[0] == target.customer
}

// filedNames returns the names and customer ids that some entries are filed under.
func filedNames(entries []*entry) []string {
	var names []string
	for _, e := range entries {
		names = append(names, e.name.Value, e.customer)
	}
	return sortedSet(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}
