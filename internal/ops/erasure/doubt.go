package erasure

import "slices"

// A comparison finds, among the entries that are not surely a person's, those that may be. They are reported, never erased.
type comparison struct {
	dir      *directory
	target   person
	meanings []Name

	// conversations, names and spellings are sets, made from the entries that are surely the person's.
	// The spellings are normalised, and include the operator's input and the person's customer id.
	conversations map[string]bool
	names         map[Name]bool
	spellings     map[string]bool
	// hadAccount means that the person was a customer when they wrote one of those entries.
	hadAccount bool

	customersToday  map[string]bool
	isCustomerToday bool
}

func newComparison(dir *directory, target person, meanings []Name, theirs []*entry) *comparison {
	c := &comparison{
		dir: dir, target: target, meanings: meanings,
		conversations:  conversationsOf(theirs),
		names:          map[Name]bool{},
		spellings:      map[string]bool{normalise(meanings[0].Value): true, normalise(target.customer): true},
		hadAccount:     slices.ContainsFunc(theirs, (*entry).hadAccount),
		customersToday: dir.customersToday(),
	}
	for _, e := range theirs {
		for _, name := range e.names() {
			if name.Value != "" {
				c.names[name] = true
				c.spellings[normalise(name.Value)] = true
			}
		}
	}
	delete(c.spellings, "")
	isKnownToday := func(name Name) bool { return len(dir.backOffice[name].GetCustomers()) > 0 }
	c.isCustomerToday = c.customersToday[target.customer] || slices.ContainsFunc(target.given, isKnownToday)
	return c
}

// doubtsAbout returns a Match that has only its Others, Unchecked, Unknown and Uncompared.
func (c *comparison) doubtsAbout(entries []*entry) Match {
	var others, unchecked, unknown, uncompared []string
	for _, e := range entries {
		switch {
		case c.resembles(e):
			others = append(others, e.name.Value)
		case c.lookupFailed(e), c.lacksLookup(e) && c.isLinked(e):
			unchecked = append(unchecked, e.name.Value)
		case c.mayBeDeleted(e) && c.isLinked(e):
			unknown = append(unknown, e.name.Value)
		case c.lacksLookup(e), c.mayBeDeleted(e):
			uncompared = append(uncompared, e.name.Value)
		}
	}
	return Match{
		Others:     sortedSet(others),
		Unchecked:  sortedSet(unchecked),
		Unknown:    sortedSet(unknown),
		Uncompared: len(sortedSet(uncompared)),
	}
}

// resembles reports whether an entry holds one of the person's names, or is filed under another spelling of one.
func (c *comparison) resembles(e *entry) bool {
	if slices.ContainsFunc(e.otherNames, c.isTheirName) {
		return true
	}
	if e.customer == "" && c.isTheirName(e.name) {
		return true
	}
	// If the operator's input named nobody it may be misspelt, and then even a known customer's name is worth reporting.
	isAnotherCustomers := len(c.target.given) > 0 && !c.dir.isUnmatched(e)
	return !isAnotherCustomers && c.spellings[normalise(e.name.Value)]
}

func (c *comparison) isTheirName(name Name) bool {
	return slices.Contains(c.target.given, name) || slices.Contains(c.dir.customersWith(name), c.target.customer)
}

// isLinked reports whether an entry shares a conversation or a name with one of the person's.
func (c *comparison) isLinked(e *entry) bool {
	return c.conversations[e.conversation] || slices.ContainsFunc(e.names(), func(name Name) bool { return c.names[name] })
}

// lookupFailed reports whether a look-up that gave an error might have shown an entry to be the person's.
func (c *comparison) lookupFailed(e *entry) bool {
	return c.target.customer != "" && c.dir.isUnmatched(e) && c.dir.backOffice[e.name].GetRefused()
}

// lacksLookup reports whether a look-up that the tenant has not declared might have shown an entry to be the person's.
func (c *comparison) lacksLookup(e *entry) bool {
	if c.target.customer != "" {
		return c.dir.isUnmatched(e) && c.dir.lacksLookup(e.name)
	}
	// The person's customer id is unknown, so the missing look-up would be that of their own name.
	// Two names in the same field are compared without one.
	given := c.target.given
	if len(given) == 0 {
		given = c.meanings[:1]
	}
	return slices.ContainsFunc(given, func(name Name) bool { return c.dir.lacksLookup(name) && name.Field != e.name.Field })
}

// mayBeDeleted reports whether an account that the back office has since deleted could have joined an entry to the person.
func (c *comparison) mayBeDeleted(e *entry) bool {
	switch {
	case c.isCustomerToday || !c.dir.isUnknownToday(e.name):
		return false
	case c.target.customer != "":
		// A name that the audit log has matched to a customer is known to be somebody else's.
		return len(c.dir.customersWith(e.name)) == 0
	default:
		eitherHadAccount := c.hadAccount || e.hadAccount()
		return eitherHadAccount && !c.customersToday[e.customer]
	}
}
