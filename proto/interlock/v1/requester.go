package interlockv1

import "cmp"

// Proven returns the field that the ticket system has verified, and its value.
// The value is empty if there is none.
func (r *Requester) Proven() (field, value string) {
	field = r.GetVerified()
	switch field {
	case "id":
		value = r.GetId()
	case "email":
		value = r.GetEmail()
	case "phone":
		value = r.GetPhone()
	}
	return field, value
}

// Name returns the one value that best says who the requester is, or claims to be.
func (r *Requester) Name() string {
	_, proven := r.Proven()
	return cmp.Or(proven, r.GetEmail(), r.GetId(), r.GetPhone())
}

// Identity is equal for two requesters only if the same thing was proven of both. It is empty if nothing was.
func (r *Requester) Identity() string {
	if field, proven := r.Proven(); proven != "" {
		return field + ":" + proven
	}
	return ""
}
