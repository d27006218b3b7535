package erasure

import (
	"maps"
	"slices"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A directory knows the names in one tenant's tickets, and which customers they belong to. It does no I/O.
type directory struct {
	// entries have a sender with a name, and anonymous are the rest.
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
		for _, n := range e.names() {
			d.logged[n] = nil
		}
	}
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
	maps.DeleteFunc(d.logged, func(n Name, _ []string) bool { return n.Value == "" })
	return d
}

// guessField is for a name that is stored without its field, as a rejected message's is. It returns "" if it may be in several.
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

func (d *directory) isStored(n Name) bool {
	_, stored := d.logged[n]
	return stored
}

func (d *directory) names() []Name { return slices.Collect(maps.Keys(d.logged)) }

// meanings returns what the operator may mean by a name.
func (d *directory) meanings(given Name) (names []Name) {
	if given.Field != "" {
		return []Name{nameIn(given.Field, given.Value)}
	}
	for _, field := range Fields {
		n := nameIn(field, given.Value)
		if field == Customer || d.isStored(n) || slices.Contains(likelyFields(n.Value), field) {
			names = append(names, n)
		}
	}
	return names
}

// owners returns the customers who have, or had, a name.
func (d *directory) owners(n Name) []string {
	if n.Field == Customer {
		return []string{n.Value}
	}
	return sortedSet(slices.Concat(d.logged[n], d.backOffice[n].GetCustomers()))
}

// exists reports whether the log or the back office knows a name.
func (d *directory) exists(n Name) bool {
	if n.Field != Customer {
		return d.isStored(n) || len(d.owners(n)) > 0
	}
	return d.customersToday()[n.Value] || slices.ContainsFunc(d.entries, func(e *entry) bool { return e.customer == n.Value })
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

// lacksLookup reports whether the back office is asked about some names, and can't be about this one.
func (d *directory) lacksLookup(n Name) bool {
	return len(d.lookups) > 0 && n.Field != "" && n.Field != Customer && !slices.Contains(d.lookups, n.Field)
}

// isUnknownToday reports whether the back office was asked about a name, and has nobody of that name.
func (d *directory) isUnknownToday(n Name) bool {
	match := d.backOffice[n]
	return match != nil && !match.Refused && len(match.Customers) == 0
}
