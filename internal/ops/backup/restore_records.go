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

// checkRecords verifies the signature of each record in the archive, and counts each record's versions.
func (r *restorer) checkRecords() error {
	r.versionsLeft = map[string]int{}
	for _, stream := range recordStreams {
		for msg, err := range r.archive.messagesUnder(recordsEntry, stream.Subjects()) {
			if err != nil {
				return err
			}
			if err := records.CheckExport(r.ops, stream, msg); err != nil {
				return err
			}
			r.versionsLeft[msg.Subject]++
		}
	}
	return nil
}

func (r *restorer) restoreRecords(ctx context.Context) error {
	log, release := r.owners.OpenLogReader(r.config.Dir)
	importErr := r.importRecords(ctx, log)
	if err := errors.Join(importErr, release()); err != nil {
		return fmt.Errorf("restoring the records: %w", err)
	}
	for tenant := range r.archive.manifest.Intakes {
		unfinished, err := r.owners.RestoreRecords(ctx, r.ops, tenant, r.erased[tenant])
		if err != nil {
			return fmt.Errorf("marking the unfinished tickets of %s: %w", tenant, err)
		}
		r.unfinished += unfinished
	}
	return nil
}

func (r *restorer) importRecords(ctx context.Context, log records.LogReader) error {
	if err := r.importStream(ctx, bus.TicketRecords, log, r.owners.CheckTicketRecord); err != nil {
		return err
	}
	return r.importStream(ctx, bus.Skills, log, learned.CheckAgainstLog)
}

// importStream stores the last version of each of a stream's records. Each is signed again with ops' key, because a
// signature is good only for the record's place in the stream. Records of format 1 are checked against the audit log.
func (r *restorer) importStream(ctx context.Context, stream bus.RecordStream, log records.LogReader, check records.MigrationCheck) error {
	store, err := records.Open(ctx, r.ops, stream)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit.Workers)
	for msg, err := range r.archive.messagesUnder(recordsEntry, stream.Subjects()) {
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		r.versionsLeft[msg.Subject]--
		if r.versionsLeft[msg.Subject] == 0 {
			group.Go(func() error { return store.Import(ctx, msg, log, check) })
		}
	}
	return group.Wait()
}
