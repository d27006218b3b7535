package halt

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestSinceMajority(t *testing.T) {
	const refused = -1
	for name, c := range map[string]struct {
		leader    string
		last      uint64
		followers []time.Duration
		want      time.Duration
	}{
		"one follower of two is enough": {"a", 7, []time.Duration{900, 3}, 3},
		"one of four is not":            {"a", 7, []time.Duration{900, 3, 0, 800}, 800},
		"followers never heard from":    {"a", 7, []time.Duration{0, 0}, refused},
		"no leader":                     {"", 7, []time.Duration{1, 1}, refused},
		"a leader with a later message": {"a", 8, []time.Duration{1, 1}, refused},
	} {
		info := &jetstream.StreamInfo{Cluster: &jetstream.ClusterInfo{Leader: c.leader}}
		info.Config.Replicas, info.State.LastSeq = len(c.followers)+1, c.last
		for _, active := range c.followers {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Active: active})
		}
		got, err := sinceMajority(info, 7)
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
