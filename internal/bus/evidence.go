package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Witness says what the audit log has about a record. The log is off the bus, so no login there can rewind it.
type Witness func(context.Context, *pb.EvidenceQuery) ([]*pb.Event, error)

// AskLog is the Witness of a running audit service. Events that still wait on the bus are not in its answer.
func (p *Party) AskLog(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) {
	answer, err := Ask[*pb.Evidence](ctx, p, Evidence, q)
	return answer.GetEvents(), err
}

// AwaitAndAskLog is AskLog once the log has all of the tenant's events that are on the bus now.
func (p *Party) AwaitAndAskLog(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) {
	if err := p.awaitLog(ctx, q.Tenant); err != nil {
		return nil, fmt.Errorf("waiting for the audit log to catch up: %w", err)
	}
	return p.AskLog(ctx, q)
}

func (c Conn) awaitLog(ctx context.Context, tenant string) error {
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	stream, err := c.Stream(ctx, Audit.Stream())
	if err != nil {
		return err
	}
	for last := stream.CachedInfo().State.LastSeq; ; time.Sleep(20 * time.Millisecond) {
		consumer, err := stream.Consumer(ctx, tenant)
		if errors.Is(err, jetstream.ErrConsumerNotFound) { // the log takes no events of such a tenant
			return nil
		} else if err != nil || consumer.CachedInfo().AckFloor.Stream >= last {
			return err
		}
		// The consumer's own count of what waits lags behind the stream, so it can't show that nothing does.
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(Audit.Subject(tenant)))
		if err != nil || len(info.State.Subjects) == 0 {
			return err
		}
	}
}
