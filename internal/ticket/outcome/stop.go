package outcome

import (
	"errors"
	"fmt"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Stop is an error that no retry will cure, so it ends the ticket.
// Its text is for staff and the audit log, and may quote a customer's values.
type Stop struct {
	Reason Reason
	// Cause adds the particulars to the reason. It may be empty.
	Cause string
	// Team and Priority say who should get the ticket, if a skill or the policy has named them.
	Team     string
	Priority string
}

// Stopf returns a Stop whose cause is formatted as by fmt.Sprintf.
func Stopf(why Reason, format string, args ...any) *Stop {
	return &Stop{Reason: why, Cause: fmt.Sprintf(format, args...)}
}

// AsStop returns the Stop in err's chain, if there is one.
func AsStop(err error) (*Stop, bool) { return errors.AsType[*Stop](err) }

func (s *Stop) Error() string { return string(s.Reason) + ": " + s.Cause }

// Ending returns the outcome of a ticket that stops. The ticket is handed over to a person, unless the reason leaves nothing to do.
func (s *Stop) Ending() *pb.Outcome {
	switch s.Reason {
	case Superseded, Remarked:
		return s.Outcome(Ignored)
	case Withdrawn:
		return s.Outcome(Resolved)
	case Greeting:
		return s.Outcome(NeedsInfo)
	default:
		return s.Outcome(Escalated)
	}
}

// Outcome returns the outcome that reports the stop under the given status.
func (s *Stop) Outcome(status string) *pb.Outcome {
	o := New(status, s.Reason)
	o.Team = s.Team
	o.Priority = s.Priority
	if s.Cause != "" {
		o.Detail += " (" + s.Cause + ")"
	}
	return o
}
