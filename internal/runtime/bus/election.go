package bus

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
)

// A clustered JetStream waits out elections, during which a cluster refuses requests or drops them without an answer.
type clustered struct{ jetstream.JetStream }

// RetryThroughElection repeats a request until the timeout, while its errors may only mean that the cluster has no leader.
func RetryThroughElection[V any](ctx context.Context, timeout time.Duration, request func(context.Context) (V, error)) (V, error) {
	deadline := time.Now().Add(timeout)
	for {
		attempt, cancel := context.WithTimeout(ctx, limit.LeaderTimeout)
		v, err := request(attempt)
		cancel()
		if !causedByElection(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return v, err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func causedByElection(err error) bool {
	const tooFewPeers, leaderless, beingStored = 10005, 10008, 10158
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains([]jetstream.ErrorCode{tooFewPeers, leaderless, beingStored}, api.ErrorCode)
	}
	return Unanswered(err) || errors.Is(err, jetstream.ErrNoStreamResponse) ||
		errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrDisconnected)
}

// PublishMsg may store a message twice, as would the caller's own next try.
func (c clustered) PublishMsg(ctx context.Context, msg *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	return RetryThroughElection(ctx, limit.BusTimeout, func(ctx context.Context) (*jetstream.PubAck, error) {
		return c.JetStream.PublishMsg(ctx, msg, options...)
	})
}

func (c clustered) Publish(ctx context.Context, subject string, data []byte, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	return c.PublishMsg(ctx, &nats.Msg{Subject: subject, Data: data}, options...)
}

func (c clustered) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	s, err := RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Stream, error) {
		return c.JetStream.Stream(ctx, name)
	})
	if err != nil {
		return nil, err
	}
	return clusteredStream{s}, nil
}

func (c clustered) CreateStream(ctx context.Context, s jetstream.StreamConfig) (jetstream.Stream, error) {
	return RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Stream, error) {
		return c.JetStream.CreateStream(ctx, s)
	})
}

func (c clustered) UpdateStream(ctx context.Context, s jetstream.StreamConfig) (jetstream.Stream, error) {
	return RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Stream, error) {
		return c.JetStream.UpdateStream(ctx, s)
	})
}

func (c clustered) Consumer(ctx context.Context, stream, name string) (jetstream.Consumer, error) {
	return RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Consumer, error) {
		return c.JetStream.Consumer(ctx, stream, name)
	})
}

func (c clustered) CreateConsumer(ctx context.Context, stream string, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	return RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Consumer, error) {
		return c.JetStream.CreateConsumer(ctx, stream, config)
	})
}

type clusteredStream struct{ jetstream.Stream }

func (s clusteredStream) Consumer(ctx context.Context, name string) (jetstream.Consumer, error) {
	return RetryThroughElection(ctx, limit.ElectionWait, func(ctx context.Context) (jetstream.Consumer, error) {
		return s.Stream.Consumer(ctx, name)
	})
}

func (s clusteredStream) GetMsg(ctx context.Context, sequence uint64, options ...jetstream.GetMsgOpt) (*jetstream.RawStreamMsg, error) {
	return RetryThroughElection(ctx, limit.BusTimeout, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.Stream.GetMsg(ctx, sequence, options...)
	})
}

func (s clusteredStream) GetLastMsgForSubject(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	return RetryThroughElection(ctx, limit.BusTimeout, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.Stream.GetLastMsgForSubject(ctx, subject)
	})
}
