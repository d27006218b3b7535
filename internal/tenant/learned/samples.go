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

// Samples returns an intent's recent requests. They are for the sandbox, and never for the planner.
func (l *Skills) Samples(ctx context.Context, tenant, intent string) ([]*pb.Request, error) {
	s := &pb.Samples{}
	samples, err := l.open(ctx, bus.Samples)
	if err == nil {
		err = samples.Read(ctx, tenant, intent, s)
	}
	if err != nil {
		return nil, err
	}
	return s.Requests, records.CheckFormat(s.Format, Format)
}

// Sample lets the extractor keep a request, if there is room or it may displace the oldest.
// A requester has one place, so that nobody can fill them all with tickets that fail.
func (l *Skills) Sample(ctx context.Context, r *pb.Request, displace bool) error {
	s, h := &pb.Samples{}, r.Header
	samples, err := l.open(ctx, bus.Samples)
	if err != nil {
		return err
	}
	return samples.Update(ctx, h.Tenant, h.Intent, s, func() (bool, error) {
		if err := records.CheckFormat(s.Format, Format); err != nil {
			return false, err
		}
		sameRequester := func(old *pb.Request) bool { return old.Header.GetRequester().Identity() == h.GetRequester().Identity() }
		if !displace && (len(s.Requests) >= limit.Samples || slices.ContainsFunc(s.Requests, sameRequester)) {
			return false, nil
		}
		kept := slices.DeleteFunc(s.Requests, func(old *pb.Request) bool {
			return sameRequester(old) || time.Since(old.GetState().GetArrival().GetReceivedAt().AsTime()) > limit.Retention
		})
		s.Format, s.Tenant, s.Intent, s.Requests = Format, h.Tenant, h.Intent, append(kept[max(0, len(kept)+1-limit.Samples):], r)
		return true, nil
	})
}
