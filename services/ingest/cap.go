package ingest

import (
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A replyCap ends loops with robots that don't say what they are.
type replyCap struct {
	store bus.Records
	seed  maphash.Seed
	// turns keep one sender's burst from racing for its record.
	turns [64]sync.Mutex
}

// spend counts one reply, unless the sender has had their fill. A crash may count one twice.
// Who only claims an address is counted apart from who has proven it, so that nobody can use up another's replies.
func (rc *replyCap) spend(ctx context.Context, t *config.Tenant, r *pb.Requester, conversation string) (allowed bool, err error) {
	allowed = true
	count := func(applies bool, most int, key ...string) {
		if allowed && err == nil && applies && most > 0 {
			allowed, err = rc.count(ctx, t.Name, fmt.Sprintf("%q", key), most)
		}
	}
	verified := r.Identity() != ""
	count(conversation != "", t.Conversations.RepliesPerHour, "conversation", conversation, r.Identity())
	count(!verified && r.Name() != "", t.Conversations.RepliesPerHour, "claimed", r.Name())
	count(verified, t.Conversations.VerifiedRepliesPerHour, "proven", r.Identity())
	return allowed, err
}

func (rc *replyCap) count(ctx context.Context, tenant, key string, most int) (allowed bool, err error) {
	turn := &rc.turns[maphash.String(rc.seed, key)%uint64(len(rc.turns))]
	turn.Lock()
	defer turn.Unlock()
	c := &pb.ReplyCount{}
	err = rc.store.Update(ctx, tenant, key, c, func() (bool, error) {
		if err := bus.CheckFormat(c.Format, recordFormat); err != nil {
			return false, err
		}
		if time.Since(c.Since.AsTime()) > time.Hour {
			c.Format, c.Since, c.Replies = recordFormat, timestamppb.Now(), 0
		}
		c.Replies++
		allowed = int(c.Replies) <= most
		return allowed, nil
	})
	return allowed, err
}
