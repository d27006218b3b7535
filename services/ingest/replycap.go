package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// rememberedReplies is far more replies than one sender gets between two tries at storing the same outcome.
const rememberedReplies = 32

// A replyCap limits the replies that a sender gets in an hour. It ends loops with auto-responders whose mail isn't marked as automated.
type replyCap struct {
	store records.Store
	seed  maphash.Seed
	// locks keep a burst of replies to one sender from racing for that sender's record.
	locks [64]sync.Mutex
}

// countKeys returns the keys of the counts that a sender's replies go to. A key is empty where its count doesn't apply.
// A sender who only claims an address is counted apart from one who has proven it, so that nobody can use up another's replies.
func countKeys(r *pb.Requester, conversation string) (inConversation, claimed, proven string) {
	key := func(parts ...string) string { return fmt.Sprintf("%q", parts) }
	if conversation != "" {
		inConversation = key("conversation", conversation, r.Identity())
	}
	if r.Identity() != "" {
		proven = key("proven", r.Identity())
	} else if r.Name() != "" {
		claimed = key("claimed", r.Name())
	}
	return inConversation, claimed, proven
}

// allow counts an outcome's reply, and reports whether the sender is still within every limit.
// It is safe to repeat: a reply counts once, through conflicts, crashes and replicas that have the same result.
func (rc *replyCap) allow(ctx context.Context, t *compiled.Tenant, r *pb.Requester, o *pb.Outcome) (bool, error) {
	digest := sha256.Sum256([]byte(outcomeKey(o)))
	reply := binary.BigEndian.Uint64(digest[:])
	inConversation, claimed, proven := countKeys(r, o.ConversationId)
	for _, c := range []struct {
		key     string
		perHour int
	}{
		{inConversation, t.Conversations.RepliesPerHour},
		{claimed, t.Conversations.RepliesPerHour},
		{proven, t.Conversations.VerifiedRepliesPerHour},
	} {
		if c.key == "" || c.perHour <= 0 {
			continue
		}
		allowed, err := rc.count(ctx, t.Name, c.key, reply, c.perHour)
		if err != nil {
			return false, fmt.Errorf("counting a reply: %w", err)
		}
		if !allowed {
			return false, nil
		}
	}
	return true, nil
}

// count adds a reply to one count, unless that has it already or is at its limit.
func (rc *replyCap) count(ctx context.Context, tenant, key string, reply uint64, perHour int) (allowed bool, err error) {
	lock := &rc.locks[maphash.String(rc.seed, key)%uint64(len(rc.locks))]
	lock.Lock()
	defer lock.Unlock()
	c := &pb.ReplyCount{}
	err = rc.store.Update(ctx, tenant, key, c, func() (bool, error) {
		if err := records.CheckFormat(c.Format, recordFormat); err != nil {
			return false, err
		}
		if slices.Contains(c.LatestReplies, reply) {
			allowed = true
			return false, nil
		}
		if time.Since(c.Since.AsTime()) > time.Hour {
			c.Format = recordFormat
			c.Since = timestamppb.Now()
			c.Replies = 0
		}
		c.Replies++
		c.LatestReplies = appendKeepingLast(c.LatestReplies, reply, rememberedReplies)
		allowed = int(c.Replies) <= perHour
		return allowed, nil
	})
	return allowed, err
}
