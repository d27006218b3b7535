package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A custodian lets the channels ask and say who has a conversation. It works during a halt.
type custodian struct{ in *ingest }

// Take also outranks the messages that are still on the intake: one that hands the conversation back is older than this.
func (k custodian) Take(ctx context.Context, tenant, id string) error {
	stream, err := k.in.edges[tenant].Stream(ctx, bus.TicketStream(tenant))
	if err != nil {
		return err
	}
	if _, err := k.in.records.conversation(ctx, tenant, id, func(c conversation) bool {
		c.ReturnedThrough = max(c.ReturnedThrough, stream.CachedInfo().State.LastSeq)
		return true
	}); err != nil {
		return err
	}
	return k.in.take(ctx, tenant, id)
}

func (k custodian) Taken(ctx context.Context, tenant, id string) (bool, error) {
	c, err := k.in.records.conversation(ctx, tenant, id, nil)
	return c.taken(), err
}

func (k custodian) HasOtherVerified(ctx context.Context, tenant, id, identity string) (bool, error) {
	c, err := k.in.records.conversation(ctx, tenant, id, nil)
	return c.hasOtherVerified(identity), err
}

func (c conversation) hasOtherVerified(identity string) bool {
	identities := slices.Collect(maps.Keys(c.Threads))
	for _, turn := range c.Line { // which has no thread until its outcome
		identities = append(identities, turn.Identity)
	}
	return slices.ContainsFunc(identities, func(other string) bool { return other != "" && other != identity })
}

func (custodian) Silence(o *pb.Outcome) { silence(o, outcome.WithPerson) }
