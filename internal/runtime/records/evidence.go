package records

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A LogReader returns the audit log's events about a record. The log is not stored on the bus, so no login there can rewind it.
type LogReader func(context.Context, *pb.EvidenceQuery) ([]*pb.Event, error)

// LiveLog is a LogReader that asks the running audit service. Events that still wait on the bus are not in its answer.
func LiveLog(client *bus.Client) LogReader {
	return func(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) {
		answer, err := bus.Ask[*pb.Evidence](ctx, client, bus.Evidence, q)
		return answer.GetEvents(), err
	}
}

// CaughtUpLog is LiveLog, but answers only once the log has all of the tenant's events that are on the bus now.
func CaughtUpLog(client *bus.Client) LogReader {
	return func(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) {
		if err := awaitLog(ctx, client.Conn, q.Tenant); err != nil {
			return nil, fmt.Errorf("waiting for the audit log to catch up: %w", err)
		}
		return LiveLog(client)(ctx, q)
	}
}

func awaitLog(ctx context.Context, c bus.Conn, tenant string) error {
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	stream, err := c.Stream(ctx, bus.Audit.Stream())
	if err != nil {
		return err
	}
	for last := stream.CachedInfo().State.LastSeq; ; time.Sleep(20 * time.Millisecond) {
		consumer, err := stream.Consumer(ctx, tenant)
		if errors.Is(err, jetstream.ErrConsumerNotFound) { // the log takes no events of such a tenant
			return nil
		}
		if err != nil || consumer.CachedInfo().AckFloor.Stream >= last {
			return err
		}
		// The consumer's own count of waiting events lags behind the stream, so ask the stream whether any are left.
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(bus.Audit.Subject(tenant)))
		if err != nil || len(info.State.Subjects) == 0 {
			return err
		}
	}
}
