package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// startTimeout is long enough for a busy machine to recover a large store.
const startTimeout = 2 * time.Minute

// awaitReady waits until each of the services has a ready instance.
func awaitReady(ctx context.Context, conn bus.Conn, services []string) error {
	deadline := time.Now().Add(startTimeout)
	written := ticketRecordsWritten(ctx, conn)
	for {
		missing, err := missingServices(ctx, conn, services, 50*time.Millisecond)
		if err != nil || len(missing) == 0 {
			return err
		}
		if time.Now().After(deadline) {
			// After an upgrade, ingest signs every stored record before it is ready. Wait on while that makes progress.
			writtenNow := ticketRecordsWritten(ctx, conn)
			ingestIsSigning := writtenNow > written && slices.Contains(missing, seal.Ingest)
			if !ingestIsSigning {
				return fmt.Errorf("waiting for %v: %w", missing, context.DeadlineExceeded)
			}
			deadline = time.Now().Add(startTimeout)
			written = writtenNow
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %v: %w", missing, context.Cause(ctx))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// ticketRecordsWritten counts all writes to ingest's records so far. It returns 0 if the bus doesn't answer.
func ticketRecordsWritten(ctx context.Context, conn bus.Conn) uint64 {
	stream, err := conn.Stream(ctx, bus.TicketRecords.Stream())
	if err != nil {
		return 0
	}
	return stream.CachedInfo().State.LastSeq
}

// missingServices returns those of the services for which no ready instance answers within the timeout.
func missingServices(ctx context.Context, conn bus.Conn, services []string, timeout time.Duration) ([]string, error) {
	allAnswered := func(instances []*pb.Instance) bool { return len(service.Missing(services, instances)) == 0 }
	instances, err := service.Census(ctx, conn, timeout, allAnswered)
	if err != nil {
		return nil, fmt.Errorf("asking which services are running: %w", err)
	}
	return service.Missing(services, instances), nil
}
