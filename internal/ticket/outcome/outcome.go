// Package outcome names the ways in which a ticket can end.
//
// An outcome is what the ticket system is told: a status such as "escalated", and a Reason for it.
// A Stop is the error with which any stage ends a ticket early.
package outcome

import (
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

// NoIntent is the intent of a ticket that asks for none of the tenant's.
const NoIntent = "unknown"
