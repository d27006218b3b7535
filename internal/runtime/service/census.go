package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Census asks who is running, and gathers answers as Gather does.
func Census(ctx context.Context, conn bus.Conn, patience time.Duration, enough func([]*pb.Instance) bool) ([]*pb.Instance, error) {
	sub, err := conn.NATS.SubscribeSync(conn.NATS.NewInbox())
	if err != nil {
		return nil, err
	}
	if err := conn.NATS.PublishRequest(bus.Census, sub.Subject, nil); err != nil {
		return nil, err
	}
	return Gather(ctx, sub, patience, enough), nil
}

// Gather collects instances' reports until it has enough, which may be nil, or patience runs out.
// It closes the subscription and returns the reports in the order of the pipeline.
func Gather(ctx context.Context, sub *nats.Subscription, patience time.Duration, enough func([]*pb.Instance) bool) []*pb.Instance {
	defer func() { _ = sub.Unsubscribe() }() // fails only on a closed connection
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var all []*pb.Instance
	for enough == nil || !enough(all) {
		msg, err := sub.NextMsgWithContext(ctx)
		if err != nil { // including that nobody is there to answer
			break
		}
		instance := &pb.Instance{}
		if proto.Unmarshal(msg.Data, instance) == nil && !slices.ContainsFunc(all, func(i *pb.Instance) bool { return i.Id == instance.Id }) {
			all = append(all, instance)
		}
	}
	slices.SortFunc(all, func(a, b *pb.Instance) int {
		return cmp.Or(cmp.Compare(slices.Index(seal.Services, a.Service), slices.Index(seal.Services, b.Service)), cmp.Compare(a.Id, b.Id))
	})
	return all
}

// Missing returns those of the named services that have no ready instance.
func Missing(names []string, running []*pb.Instance) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(running, func(i *pb.Instance) bool { return i.Service == name && i.Ready })
	})
}
