// Package outcome names the ways in which a ticket can end.
package outcome

import (
	"errors"
	"fmt"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The statuses of the public contract.
const (
	Resolved         = "resolved"
	NeedsInfo        = "needs_info"
	AwaitingApproval = "awaiting_approval"
	Escalated        = "escalated"
	Quarantined      = "quarantined"
	Ignored          = "ignored"
	Rejected         = "rejected"
	Simulated        = "simulated"
)

// InProgress stands for the status of a ticket that has no outcome yet. It is never published.
const InProgress = "in_progress"

// New returns an outcome that gives its reason as a code and as a sentence.
func New(status string, why Reason) *pb.Outcome {
	return &pb.Outcome{Status: status, Reason: string(why), Detail: why.Sentence()}
}

// IsFinal reports whether no later outcome follows one of this status.
func IsFinal(status string) bool { return status != AwaitingApproval }

// A Stop is an error that no retry will cure: the ticket's way ends here.
// Its text is for staff and the audit log, and may quote a customer's values.
type Stop struct {
	Reason   Reason
	Cause    string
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

// Ending returns the outcome of a ticket that stops. Unless another message has settled it, a person gets it.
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
	o.Team, o.Priority = s.Team, s.Priority
	if s.Cause != "" {
		o.Detail += " (" + s.Cause + ")"
	}
	return o
}

// NoIntent is the intent of a ticket that asks for none of the tenant's.
const NoIntent = "unknown"
