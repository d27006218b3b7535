package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

const ledgerFile = "data/ledger.db"

func openLedger(ctx context.Context, c *settings.Settings) (*ledger.Ledger, error) {
	if c.Ledger.Postgres == "" {
		return ledger.Open(ctx, c.Path(ledgerFile))
	}
	url, err := c.Ledger.Postgres.Resolve(c.Dir)
	if err != nil {
		return nil, err
	}
	return ledger.OpenPostgres(ctx, url, c.Path(ledgerFile))
}

// Snapshot writes the ledger, wherever it is, to a new SQLite file.
func Snapshot(ctx context.Context, c *settings.Settings, path string) error {
	if _, err := os.Stat(c.Path(ledgerFile)); err != nil && c.Ledger.Postgres == "" {
		return fmt.Errorf("there is no ledger, so no executor has run in this folder: %w", err)
	}
	book, err := openLedger(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(book.Snapshot(ctx, path), book.Close())
}

// Restore adds a Snapshot to the ledger, ends every plan that waits or is under way, and erases some of each tenant's tickets again.
func Restore(ctx context.Context, c *settings.Settings, path string, erased map[string][]string) error {
	book, err := openLedger(ctx, c)
	if err != nil {
		return err
	}
	err = book.Restore(ctx, path)
	for tenant, tickets := range erased {
		if err == nil {
			err = book.EraseAgain(ctx, tenant, tickets)
		}
	}
	return errors.Join(err, book.Close())
}

// restored stands in for the job of a ticket that was unfinished in a backup, or whose record was lost. Its outcome has all that the ledger knows
// to have been done, by whichever attempt, and no reply, since the customer may have had that.
func (e *executor) restored(ctx context.Context, h *pb.Header, reason string) (*pb.Job, error) {
	why := &outcome.Stop{Reason: cmp.Or(outcome.Reason(reason), outcome.Restored)}
	o := why.Ending()
	switch job, err := e.ledger.Abort(ctx, ledger.Key{Tenant: h.Tenant, Ticket: h.TicketId}, why); {
	case errors.Is(err, ledger.ErrNoJob):
	case err != nil:
		return nil, err
	case proto.Equal(job.Permit.Header.Requester, h.Requester) && job.Outcome.Reason != o.Reason:
		why.Cause = strings.TrimSpace("The ledger has it as " + job.Outcome.Status + ". " + job.Outcome.Detail)
		o = why.Ending()
		o.Effects = slices.DeleteFunc(job.Outcome.Effects, func(e *pb.Effect) bool { return !tool.ChangesRecords(e) })
	}
	return &pb.Job{Permit: &pb.Permit{Header: h}, Outcome: o}, nil
}

func (e *executor) erase(ctx context.Context, order seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	do := e.ledger.Erase
	if order.Message().OnlyAsk {
		do = e.ledger.StillOpen
	}
	open, err := do(ctx, order.Message().Tenant, order.Message().TicketIds)
	return &pb.ErasureReceipt{OpenTicketIds: open}, err
}
