package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrEnded means that the job ended meanwhile, so no more of its writes may start.
var ErrEnded = errors.New("the job has ended")

// Begin records the intent to make a write. It returns the write as the ledger has it, with its result if that is known.
func (l *Ledger) Begin(ctx context.Context, key Key, effect *pb.Effect) (write *pb.Write, err error) {
	_, err = l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if write = writeOf(job, effect.Step); write == nil && job.Frozen != nil {
			write = &pb.Write{Effect: effect}
			job.Writes = append(job.Writes, write)
		}
		return nil
	})
	if err == nil && write == nil {
		err = ErrEnded
	}
	return write, err
}

// Record stores the result of a write that was begun.
func (l *Ledger) Record(ctx context.Context, key Key, step string, result *pb.WriteResult) error {
	_, err := l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if write := writeOf(job, step); write != nil && write.Result == nil {
			write.Result = result
		}
		return nil
	})
	return err
}

func writeOf(job *pb.Job, step string) *pb.Write {
	if i := slices.IndexFunc(job.Writes, func(w *pb.Write) bool { return w.Effect.Step == step }); i >= 0 {
		return job.Writes[i]
	}
	return nil
}

// Finish ends a claimed job whose skill ran to its end.
func (l *Ledger) Finish(ctx context.Context, key Key, o *pb.Outcome) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error { return end(ctx, tx, key, job, o) })
}

// Decline ends a job unless it has been claimed. If it has, what looked like a reason
// to stop may have been the claimant's own writes.
func (l *Ledger) Decline(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.update(ctx, key, func(_ *sql.Tx, job *pb.Job) error {
		if job.Frozen == nil {
			job.Outcome = why.Outcome(outcome.Escalated)
		}
		return nil
	})
}

// Abort ends a job in any state, with an outcome that says exactly which writes happened.
func (l *Ledger) Abort(ctx context.Context, key Key, why *outcome.Stop) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		var done []*pb.Effect
		var unknown []string
		for _, w := range job.Writes {
			if w.Result == nil {
				unknown = append(unknown, fmt.Sprintf("%s in step %s", w.Effect.Tool, w.Effect.Step))
			} else if w.Result.Failure == "" {
				done = append(done, w.Effect)
			}
		}
		stop := why
		if len(unknown) > 0 {
			stop = outcome.Stopf(outcome.UnknownResult, "%s; %v", strings.Join(unknown, ", "), why)
		} else if len(done) > 0 {
			stop = outcome.Stopf(outcome.PartlyDone, "%v", why)
		}
		o := stop.Outcome(outcome.Escalated)
		o.Effects = done
		return end(ctx, tx, key, job, o)
	})
}

// end frees what was reserved for the steps that surely had no effect.
func end(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job, o *pb.Outcome) error {
	job.Outcome = o
	for _, planned := range job.GetFrozen().GetEffects() {
		write := writeOf(job, planned.Step)
		unknown := write != nil && write.Result == nil
		if unknown || slices.ContainsFunc(o.Effects, func(e *pb.Effect) bool { return e.Step == planned.Step }) {
			continue
		}
		for _, table := range []string{"once_keys", "charges"} {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE tenant = $1 AND ticket = $2 AND step = $3`, key.Tenant, key.Ticket, planned.Step); err != nil {
				return err
			}
		}
	}
	return nil
}
