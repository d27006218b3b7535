// Package fault marks the moments at which the fault tests kill a process.
// In any build without the `faults` tag, a mark does nothing.
package fault

// The moments around a write.
const (
	BeforeIntent = "before_intent"
	AfterIntent  = "after_intent"
	AfterCall    = "after_call"
	AfterResult  = "after_result"
	BeforeAck    = "before_ack"
)
