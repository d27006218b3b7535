package ingest

import (
	"context"
	"hash/maphash"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newReplica returns as much of an ingest instance as stores outcomes.
func newReplica(t *testing.T, s *settings.Settings) *ingest {
	client := bustest.Join(t, s, seal.Ingest)
	store, err := records.Open(t.Context(), client, bus.TicketRecords)
	must(t, err)
	return &ingest{
		host:    &hosting.Host{Instance: &service.Instance{Client: client}},
		records: recordStore{store},
		cap:     &replyCap{store: store, seed: maphash.MakeSeed()},
	}
}

// answeredTicket stores a ticket whose turn it is while an earlier plan waits for approval, and returns a result with a reply.
// Ingest then sends the executor a remark between reading the ticket's record and storing it.
func answeredTicket(t *testing.T, in *ingest, conversationID, id string) *pb.Result {
	requester := &pb.Requester{Id: conversationID + "'s customer", Verified: "id"}
	h := &pb.Header{Tenant: "acme", TicketId: id, ConversationId: conversationID, Requester: requester, Attempt: 1}
	_, err := in.records.ticket(t.Context(), "acme", id, func(r *pb.TicketRecord) (bool, error) {
		r.Format, r.ConversationId, r.Message = recordFormat, conversationID, &pb.Accepted{Header: h}
		return true, nil
	})
	must(t, err)
	_, err = in.records.conversation(t.Context(), "acme", conversationID, func(c conversation) bool {
		waiting := &pb.Request{Header: &pb.Header{Tenant: "acme", TicketId: "refund"}}
		c.Line = []*pb.Turn{{TicketId: id, Identity: requester.Identity()}}
		c.Threads = map[string]*pb.Thread{requester.Identity(): {UpdatedAt: timestamppb.Now(), Waiting: []*pb.Request{waiting}}}
		return true
	})
	must(t, err)
	return &pb.Result{Header: h, Outcome: &pb.Outcome{Status: outcome.Resolved, Reply: "It is on its way."}, FromLedger: true}
}

func TestAReplyCountsOnceThroughAConflict(t *testing.T) {
	s, err := settings.Load(foldertest.Folder(t, nil))
	must(t, err)
	bustest.Start(t, s, seal.Ingest, seal.Executor)
	in, other, executor := newReplica(t, s), newReplica(t, s), bustest.Join(t, s, seal.Executor)
	tenant := &compiled.Tenant{}
	tenant.Name, tenant.Live = "acme", true
	tenant.Conversations = compiled.Conversations{RepliesPerHour: 2, VerifiedRepliesPerHour: 2}

	// The executor runs a pending conflict before it answers a remark, and so before ingest stores the record.
	var pendingConflict atomic.Pointer[func() error]
	must(t, bus.Answer(t.Context(), executor, bus.Remarks, func(context.Context, seal.Verified[*pb.Remark]) (*pb.RemarkReceipt, error) {
		if conflict := pendingConflict.Swap(nil); conflict != nil {
			return &pb.RemarkReceipt{Shown: true}, (*conflict)()
		}
		return &pb.RemarkReceipt{Shown: true}, nil
	}))
	must(t, executor.NATS.Flush())

	for name, interfere := range map[string]func(context.Context, *pb.Result) error{
		"a claim changes the record": func(ctx context.Context, result *pb.Result) error {
			_, err := other.records.ticket(ctx, "acme", result.Header.TicketId, func(r *pb.TicketRecord) (bool, error) {
				r.Claimed = true
				return true, nil
			})
			return err
		},
		"another replica has the same result": func(ctx context.Context, result *pb.Result) error {
			_, _, err := other.storeOutcome(ctx, tenant, result)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, c := range []struct {
				ticket, reason string
				count          uint32
			}{{"first", "", 1}, {"second", "", 2}, {"third", string(outcome.ReplyCap), 2}} {
				result := answeredTicket(t, in, name, name+", "+c.ticket)
				conflict := func() error { return interfere(t.Context(), result) }
				pendingConflict.Store(&conflict)
				_, o, err := in.storeOutcome(t.Context(), tenant, result)
				must(t, err)
				if pendingConflict.Load() != nil {
					t.Fatal("no conflict was forced")
				}
				if o.Reason != c.reason || (o.Reply == "") != (c.reason != "") {
					t.Errorf("the %s ticket has the reason %q and the reply %q, want the reason %q", c.ticket, o.Reason, o.Reply, c.reason)
				}
				inConversation, _, proven := countKeys(result.Header.Requester, name)
				for _, key := range []string{inConversation, proven} {
					count := &pb.ReplyCount{}
					must(t, in.records.store.Read(t.Context(), "acme", key, count))
					if count.Replies != c.count {
						t.Errorf("after the %s ticket, %s counts %d replies, want %d", c.ticket, key, count.Replies, c.count)
					}
				}
			}
		})
	}
}
