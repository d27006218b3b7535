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

// auditLate returns what the ledger calls if a write's result turns out to have come after its job ended.
// That function tries until the process stops, because no redelivery runs an ended job's writes again.
func (x *execution) auditLate(ctx context.Context, effect *pb.Effect) ledger.AuditLate {
	return func(late *ledger.LateResult) error {
		header, e := x.job.Permit.Header, x.lateEvent(effect, late)
		erased := late.JobGone == ledger.JobErased
		for {
			if erased {
				header, e = withoutCustomer(header, e)
			}
			err := x.host.Record(context.WithoutCancel(ctx), header, e)
			if err == nil {
				return nil
			}
			select {
			case <-time.After(limit.FirstBackoff):
			case <-ctx.Done():
				return err
			}
			if erasedMeanwhile, err := x.ledger.IsErased(ctx, keyOf(x.job)); err == nil {
				erased = erasedMeanwhile
			}
		}
	}
}

// stopAfter returns the error that keeps the rest of a plan from running after a late result.
func stopAfter(late *ledger.LateResult) error {
	if late.JobGone != "" {
		return ledger.ErrOtherAttempt
	}
	return ledger.ErrEnded
}

// isGone reports whether the job was erased or replaced. Reporting on it then could store an erased customer again.
func (x *execution) isGone(ctx context.Context) bool {
	_, err := x.ledger.Job(ctx, keyOf(x.job))
	return errors.Is(err, ledger.ErrOtherAttempt)
}

func (x *execution) lateEvent(effect *pb.Effect, late *ledger.LateResult) event.Event {
	e := x.resultEvent(effect, late.Result)
	if late.Duplicate { // unmarked, so that the log drops it if it has the other attempt's event
		return e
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
	return e
}

// withoutCustomer drops the requester and the result, so that an erased customer isn't stored again.
func withoutCustomer(header *pb.Header, e event.Event) (*pb.Header, event.Event) {
	e.Customer, e.Personal = "", nil
	return &pb.Header{Tenant: header.Tenant, TicketId: header.TicketId, Skill: header.Skill, SkillVersion: header.SkillVersion}, e
}
