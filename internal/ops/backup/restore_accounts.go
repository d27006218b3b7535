package backup

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// restoreAccounts fills the intake and the channels of each tenant that the backup has.
func (r *restorer) restoreAccounts(ctx context.Context) error {
	return forEachTenant(r.config.Settings, func(tenant string, account bus.Conn) error {
		last, backedUp := r.archive.manifest.Intakes[tenant]
		if !backedUp {
			return nil
		}
		if err := r.declareIntake(ctx, tenant, account, last); err != nil {
			return err
		}
		if err := r.fillIntake(ctx, tenant, account); err != nil {
			return err
		}
		return r.restoreChannels(ctx, tenant, account)
	})
}

// declareIntake makes an intake whose sequence numbers go on after last, the old intake's latest.
// Records and outcomes tell messages apart by that number, so none may be given out twice.
func (r *restorer) declareIntake(ctx context.Context, tenant string, account bus.Conn, last uint64) error {
	entry, err := fs.Stat(r.archive, intakeEntry(tenant))
	if err != nil {
		return fmt.Errorf("measuring the backup's intake: %w", err)
	}
	// Each message grows by a header, so those of a full intake need more room. The limit falls again at a later start.
	const mebibyte = 1 << 20
	neededMiB := 2*entry.Size()/mebibyte + 1
	options := r.config.BusOptions()
	options.IntakeBytes = max(options.IntakeBytes, neededMiB*mebibyte)
	if err := account.DeclareTenant(ctx, options, tenant); err != nil {
		return err
	}
	if last == 0 {
		return nil
	}
	stream, err := account.Stream(ctx, bus.TicketStream(tenant))
	if err != nil {
		return fmt.Errorf("opening the intake: %w", err)
	}
	// A purge up to a sequence makes an empty stream start at that sequence.
	if err := stream.Purge(ctx, jetstream.WithPurgeSequence(last+1)); err != nil {
		return fmt.Errorf("setting the intake's next sequence: %w", err)
	}
	return nil
}

// fillIntake publishes the unread tickets on the tenant's own subject, whichever subject the archive names. Each is marked
// as restored, because it may have run after the backup and must go to a person.
func (r *restorer) fillIntake(ctx context.Context, tenant string, account bus.Conn) error {
	tickets := r.archive.messages(intakeEntry(tenant), func(msg *nats.Msg) bool {
		msg.Subject = bus.Tickets(tenant)
		msg.Header.Set(bus.RestoredHeader, "true")
		r.unfinished++
		return true
	})
	if err := account.PublishAll(ctx, tickets); err != nil {
		return fmt.Errorf("filling the intake: %w", err)
	}
	return nil
}

func (r *restorer) restoreChannels(ctx context.Context, tenant string, account bus.Conn) error {
	channels := r.config.Tenants[tenant].ChannelNames()
	if len(channels) == 0 {
		return nil
	}
	if _, err := account.DeclareChannels(ctx, r.config.BusOptions(), tenant, channels); err != nil {
		return err
	}
	if err := account.PublishAll(ctx, r.archive.messagesUnder(channelsEntry(tenant), bus.ChannelSubjects)); err != nil {
		return fmt.Errorf("filling the channels' queues: %w", err)
	}
	return nil
}
