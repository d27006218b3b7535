package erasure

import (
	"maps"
	"slices"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A directory knows the names in one tenant's tickets, and which customers they belong to. It does no I/O.
type directory struct {
	// entries are those whose sender has a name, and anonymous are the rest.
	entries, anonymous []*entry
	// logged has every stored name, with the customers that it was matched to when a ticket ran.
	logged map[Name][]string
	// lookups are the fields that the back office is asked about.
	lookups []string
	// backOffice has today's answer for each name that was looked up.
	backOffice map[Name]*pb.CustomerMatch
}

func newDirectory(entries []*entry, lookups []string) *directory {
	d := &directory{lookups: lookups, logged: map[Name][]string{}}
	for _, e := range entries {
		if e.isAnonymous() {
			d.anonymous = append(d.anonymous, e)
			continue
		}
		d.entries = append(d.entries, e)
		for _, name := range e.names() {
			d.logged[name] = nil
		}
	}
	// A guess relies on all the other names being known, and a match on the guessed field, so each has a pass of its own.
	for _, e := range d.entries {
		if e.name.Field == "" {
			e.name.Field = d.guessField(e.name.Value)
		}
	}
	for _, e := range d.entries {
		customers := d.logged[e.name]
		if e.customer != "" && !slices.Contains(customers, e.customer) {
			customers = append(customers, e.customer)
		}
		d.logged[e.name] = customers
	}
	maps.DeleteFunc(d.logged, func(name Name, _ []string) bool { return name.Value == "" })
	return d
}

// guessField finds the field of a name that is stored without one, as a rejected message's is.
// It returns "" if other tickets have the value in several fields.
func (d *directory) guessField(value string) string {
	used := slices.DeleteFunc(slices.Clone(Fields), func(field string) bool { return !d.isStored(Name{field, value}) })
	switch len(used) {
	case 0:
		return likelyFields(value)[0]
	case 1:
		return used[0]
	default:
		return ""
	}
}

func (d *directory) isStored(name Name) bool {
	_, stored := d.logged[name]
	return stored
}

func (d *directory) names() []Name { return slices.Collect(maps.Keys(d.logged)) }

// meanings returns the names that the operator's input may stand for. Without a field, "555" may be an id or a phone number.
func (d *directory) meanings(given Name) (names []Name) {
	if given.Field != "" {
		return []Name{nameIn(given.Field, given.Value)}
	}
	for _, field := range Fields {
		name := nameIn(field, given.Value)
		if field == Customer || d.isStored(name) || slices.Contains(likelyFields(name.Value), field) {
			names = append(names, name)
		}
	}
	return names
}

// customersWith returns the customers who have, or had, a name.
func (d *directory) customersWith(name Name) []string {
	if name.Field == Customer {
		return []string{name.Value}
	}
	return sortedSet(slices.Concat(d.logged[name], d.backOffice[name].GetCustomers()))
}

// isUnmatched reports whether an entry can't be traced to any customer.
func (d *directory) isUnmatched(e *entry) bool {
	return e.customer == "" && len(d.customersWith(e.name)) == 0
}

// exists reports whether a stored ticket or the back office knows a name.
func (d *directory) exists(name Name) bool {
	if name.Field != Customer {
		return d.isStored(name) || len(d.customersWith(name)) > 0
	}
	return d.customersToday()[name.Value] || slices.ContainsFunc(d.entries, func(e *entry) bool { return e.customer == name.Value })
}

// customersToday returns the ids that the back office gave in any answer.
func (d *directory) customersToday() map[string]bool {
	ids := map[string]bool{}
	for _, match := range d.backOffice {
		for _, id := range match.Customers {
			ids[id] = true
		}
	}
	return ids
}

// lacksLookup reports whether look-ups are in use, but the tenant has none for this name's field.
func (d *directory) lacksLookup(name Name) bool {
	isRequestersField := name.Field != "" && name.Field != Customer
	return len(d.lookups) > 0 && isRequestersField && !slices.Contains(d.lookups, name.Field)
}

// isUnknownToday reports whether the back office was asked about a name, and has nobody of that name.
func (d *directory) isUnknownToday(name Name) bool {
	match := d.backOffice[name]
	return match != nil && !match.Refused && len(match.Customers) == 0
}
