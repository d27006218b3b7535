package ingest

import (
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A replyCap ends loops with robots that don't say what they are.
type replyCap struct {
	store records.Store
	seed  maphash.Seed
	// turns keep one sender's burst from racing for its record.
	turns [64]sync.Mutex
}

// countKeys name the counts that a sender's replies go to, or are empty where one doesn't apply.
// Who only claims an address is counted apart from who has proven it, so that nobody can use up another's replies.
func countKeys(r *pb.Requester, conversation string) (inConversation, claimed, proven string) {
	key := func(applies bool, parts ...string) string {
		if !applies {
			return ""
		}
		return fmt.Sprintf("%q", parts)
	}
	verified := r.Identity() != ""
	return key(conversation != "", "conversation", conversation, r.Identity()),
		key(!verified && r.Name() != "", "claimed", r.Name()), key(verified, "proven", r.Identity())
}

// spend counts one reply, unless the sender has had their fill. A crash may count one twice.
func (rc *replyCap) spend(ctx context.Context, t *compiled.Tenant, r *pb.Requester, conversation string) (allowed bool, err error) {
	allowed = true
	count := func(key string, most int) {
		if allowed && err == nil && key != "" && most > 0 {
			allowed, err = rc.count(ctx, t.Name, key, most)
		}
	}
	inConversation, claimed, proven := countKeys(r, conversation)
	count(inConversation, t.Conversations.RepliesPerHour)
	count(claimed, t.Conversations.RepliesPerHour)
	count(proven, t.Conversations.VerifiedRepliesPerHour)
	return allowed, err
}

func (rc *replyCap) count(ctx context.Context, tenant, key string, most int) (allowed bool, err error) {
	turn := &rc.turns[maphash.String(rc.seed, key)%uint64(len(rc.turns))]
	turn.Lock()
	defer turn.Unlock()
	c := &pb.ReplyCount{}
	err = rc.store.Update(ctx, tenant, key, c, func() (bool, error) {
		if err := records.CheckFormat(c.Format, recordFormat); err != nil {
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
