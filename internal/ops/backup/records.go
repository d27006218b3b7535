package backup

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/learned"
)

func (r *restoring) checkRecords() error {
	r.versions = map[string]int{}
	for _, store := range stores {
		for msg, err := range r.messages(recordsEntry, within(store.Subjects())) {
			if err == nil {
				err = records.CheckExport(r.ops, store, msg)
			}
			if err != nil {
				return err
			}
			r.versions[msg.Subject]++
		}
	}
	return nil
}

// importRecords signs each record with ops' key, because a record is good only in the place for which it was signed.
func (r *restoring) importRecords(ctx context.Context) error {
	log, release := r.owners.OpenWitness(r.config.Dir)
	err := r.importStore(ctx, bus.TicketRecords, log, r.owners.VouchForRecord)
	if err == nil {
		err = r.importStore(ctx, bus.Skills, log, learned.Vouch)
	}
	if err = errors.Join(err, release()); err != nil {
		return fmt.Errorf("restoring the records: %w", err)
	}
	return nil
}

func (r *restoring) importStore(ctx context.Context, store bus.RecordStream, log records.Witness, vouch records.Vouch) error {
	records, err := records.Open(ctx, r.ops, store)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit.Workers)
	for msg, err := range r.messages(recordsEntry, within(store.Subjects())) {
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		r.versions[msg.Subject]--
		if r.versions[msg.Subject] == 0 {
			group.Go(func() error { return records.Import(ctx, msg, log, vouch) })
		}
	}
	return group.Wait()
}
