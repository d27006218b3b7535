// Package ticket is the layer of nouns: what makes a valid ticket (intake), what its sender newly wrote (mailtext), how it can
// end (outcome), what Interlock says outside any skill (notice), and what is reported to the audit log (event).
//
// Code belongs here if several layers must agree on it, and it neither decides what may run nor does I/O.
package ticket
