package halt

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// staleness returns how long ago a snapshot was last sure to be true. A leader that has lost its
// cluster goes on answering for many seconds, while the others may elect another and store a halt.
func staleness(ctx context.Context, stream jetstream.Stream, s snapshot) (time.Duration, error) {
	if stream.CachedInfo().Config.Replicas <= 1 {
		return 0, nil
	}
	info, err := stream.Info(ctx)
	if err != nil {
		return 0, err
	}
	return sinceMajority(info, s.last.Sequence)
}

// sinceMajority returns how long ago the leader heard from enough followers to rule out another leader.
func sinceMajority(info *jetstream.StreamInfo, sequence uint64) (time.Duration, error) {
	if info.Cluster == nil || info.Cluster.Leader == "" || info.State.LastSeq > sequence {
		return 0, errors.New("the halt stream has no leader, or one that knows more")
	}
	heard := []time.Duration{0} // the leader itself
	for _, follower := range info.Cluster.Replicas {
		if follower.Active > 0 { // zero is never
			heard = append(heard, follower.Active)
		}
	}
	majority := info.Config.Replicas/2 + 1
	if len(heard) < majority {
		return 0, errors.New("the halt stream's leader has heard from no majority")
	}
	slices.Sort(heard)
	return heard[majority-1], nil
}
