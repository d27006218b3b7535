package service

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Census asks every running instance to report its state, and collects the reports as Gather does.
func Census(ctx context.Context, conn bus.Conn, timeout time.Duration, enough func([]*pb.Instance) bool) ([]*pb.Instance, error) {
	sub, err := conn.NATS.SubscribeSync(conn.NATS.NewInbox())
	if err != nil {
		return nil, fmt.Errorf("subscribing to the instances' reports: %w", err)
	}
	if err := conn.NATS.PublishRequest(bus.Census, sub.Subject, nil); err != nil {
		return nil, fmt.Errorf("asking which instances are running: %w", err)
	}
	return Gather(ctx, sub, timeout, enough), nil
}

// Gather collects instances' reports until enough returns true, or the timeout. With a nil enough, it waits for the timeout.
// It closes the subscription and returns the reports in the order of the pipeline.
func Gather(ctx context.Context, sub *nats.Subscription, timeout time.Duration, enough func([]*pb.Instance) bool) []*pb.Instance {
	defer func() { _ = sub.Unsubscribe() }() // fails only on a closed connection
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var all []*pb.Instance
	for enough == nil || !enough(all) {
		msg, err := sub.NextMsgWithContext(ctx)
		if err != nil { // the timeout, or no instance at all
			break
		}
		instance := &pb.Instance{}
		if proto.Unmarshal(msg.Data, instance) != nil {
			continue
		}
		if !slices.ContainsFunc(all, func(seen *pb.Instance) bool { return seen.Id == instance.Id }) {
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

func (in *Instance) answerCensus(msg *nats.Msg) {
	if bus.RepliesToInbox(msg) {
		in.report(msg.Reply)
	}
}

// report publishes the instance's state, in answer to a census or to confirm a halt.
func (in *Instance) report(subject string) {
	data, err := proto.Marshal(&pb.Instance{
		Service: in.name, Id: in.id, Pid: int32(os.Getpid()), Http: in.http,
		Ready: in.ready.Load(), Halted: in.Halt.Halted(), CallsInFlight: in.Halt.InFlight(),
	})
	if err != nil {
		slog.Warn("encoding this instance's state", "error", err)
		return
	}
	if err := in.NATS.Publish(subject, data); err != nil {
		slog.Warn("reporting this instance's state", "error", err)
	}
}
