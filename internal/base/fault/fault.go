// Package fault marks the moments at which the fault tests kill a process. A mark is a call of Point.
// In any build without the `faults` tag, Point does nothing.
package fault

// The moments around a write, in order. The executor stores its intent to write, calls the back end, stores the result,
// and then acknowledges the message on the bus.
const (
	BeforeAttempt = "before_intent"
	AfterAttempt  = "after_intent"
	AfterCall     = "after_call"
	AfterResult   = "after_result"
	BeforeAck     = "before_ack"
)
