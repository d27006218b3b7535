package executor

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// sweepInterval is how late an expiry may be noticed.
const sweepInterval = 500 * time.Millisecond

// sweep sends a wake-up for each job that is decided, expired or stalled, so that any replica can take the job on.
func (e *executor) sweep(ctx context.Context) {
	for e.host.Halt.Wait(ctx, "") == nil {
		if err := e.wakeDue(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("waking parked plans", "error", err)
		}
		select {
		case <-e.decided:
		case <-time.After(sweepInterval):
		case <-ctx.Done():
		}
	}
}

func (e *executor) wakeDue(ctx context.Context) error {
	jobs, err := e.ledger.Due(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	for _, job := range jobs {
		if err := e.host.Send(ctx, &pb.Wake{Header: job.Permit.Header, Due: timestamppb.New(now)}); err != nil {
			return err
		}
		if err := e.ledger.MarkWoken(ctx, keyOf(job), now); err != nil {
			return err
		}
	}
	return nil
}
