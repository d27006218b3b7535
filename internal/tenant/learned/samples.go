package learned

import (
	"context"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Samples returns an intent's recent requests, on which the sandbox tries a proposed skill. The planner never gets them.
func (l *Skills) Samples(ctx context.Context, tenant, intent string) ([]*pb.Request, error) {
	store, err := l.open(ctx, bus.Samples)
	if err != nil {
		return nil, err
	}
	samples := &pb.Samples{}
	if err := store.Read(ctx, tenant, intent, samples); err != nil {
		return nil, err
	}
	return samples.Requests, records.CheckFormat(samples.Format, Format)
}

// KeepSample adds a request to its intent's samples, if there is room or it may displace an older one.
// A requester has at most one sample, so that nobody can fill them all with tickets that fail.
func (l *Skills) KeepSample(ctx context.Context, request *pb.Request, displace bool) error {
	store, err := l.open(ctx, bus.Samples)
	if err != nil {
		return err
	}
	h := request.Header
	sameRequester := func(old *pb.Request) bool { return old.Header.GetRequester().Identity() == h.GetRequester().Identity() }
	samples := &pb.Samples{}
	return store.Update(ctx, h.Tenant, h.Intent, samples, func() (bool, error) {
		if err := records.CheckFormat(samples.Format, Format); err != nil {
			return false, err
		}
		noRoom := len(samples.Requests) >= limit.SampleTickets || slices.ContainsFunc(samples.Requests, sameRequester)
		if noRoom && !displace {
			return false, nil
		}
		kept := slices.DeleteFunc(samples.Requests, func(old *pb.Request) bool { return sameRequester(old) || expired(old) })
		kept = append(kept, request)
		samples.Requests = kept[max(0, len(kept)-limit.SampleTickets):]
		samples.Format, samples.Tenant, samples.Intent = Format, h.Tenant, h.Intent
		return true, nil
	})
}

func expired(sample *pb.Request) bool {
	return time.Since(sample.GetState().GetArrival().GetReceivedAt().AsTime()) > limit.BusRetention
}
