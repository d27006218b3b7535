package executor

import (
	"context"
	"errors"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// errJobGone means that the job was erased or replaced while its write was under way, so there is no outcome left to report.
var errJobGone = errors.New("the ledger no longer has this job")

// auditLate returns what the ledger calls if a write's result turns out to have come after its job ended.
func (x *execution) auditLate(ctx context.Context, effect *pb.Effect) ledger.AuditLate {
	return func(late *ledger.LateResult) error {
		header, e := x.lateEvent(effect, late)
		return x.auditUntilStored(ctx, header, e)
	}
}

// stopAfter returns the error that keeps the rest of a plan from running after a late result.
func stopAfter(late *ledger.LateResult) error {
	if late.JobGone != "" {
		return errJobGone
	}
	return ledger.ErrEnded
}

// isGone reports whether the job was erased or replaced. Reporting on it then could store an erased customer again.
func (x *execution) isGone(ctx context.Context) bool {
	_, err := x.ledger.Job(ctx, keyOf(x.job))
	return errors.Is(err, ledger.ErrOtherAttempt)
}

// lateEvent returns the event for a late result, and the header to record it under.
func (x *execution) lateEvent(effect *pb.Effect, late *ledger.LateResult) (*pb.Header, event.Event) {
	header := x.job.Permit.Header
	e := x.resultEvent(effect, late.Result)
	if late.Duplicate { // unmarked, so that the log drops it if it has the other attempt's event
		return header, e
	}
	e.Facts["late"] = "true"
	details := event.Facts{"contradicts": late.Contradicts, "job": late.JobGone, "once_key_taken_by": late.OnceKeyTakenBy}
	for name, value := range details {
		if value != "" {
			e.Facts[name] = value
		}
	}
	// An erased job's settlement can't be compared with the result, so a person must do that.
	e.Incident = late.Contradicts != "" || late.JobGone == ledger.JobErased
	if late.JobGone == ledger.JobErased {
		// Drop the requester and the result, so that an erased customer isn't stored again.
		header = &pb.Header{Tenant: header.Tenant, TicketId: header.TicketId, Skill: header.Skill, SkillVersion: header.SkillVersion}
		e.Customer, e.Personal = "", nil
	}
	return header, e
}

// auditUntilStored tries until the process stops, because no redelivery runs an ended job's writes again.
func (e *executor) auditUntilStored(ctx context.Context, header *pb.Header, ev event.Event) error {
	for {
		err := e.host.Record(context.WithoutCancel(ctx), header, ev)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(limit.FirstBackoff):
		case <-ctx.Done():
			return err
		}
	}
}
