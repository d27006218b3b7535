package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/audit"
)

func (a *app) auditCommand() *cobra.Command {
	return group("audit", "Read and verify the audit log", a.underOps(a.auditShowCommand()), a.underOps(a.auditSearchCommand()), &cobra.Command{
		Use:   "verify",
		Short: "Check that nothing in the log was edited, removed or reordered",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := filepath.Abs(a.dir)
			if err != nil {
				return err
			}
			r, err := audit.Verify(cmd.Context(), dir)
			if err != nil && a.json {
				_ = a.printJSON(object{"ok": false, "error": err.Error()}) // the exit code says it too
			}
			if err != nil {
				return fmt.Errorf("the log does not verify: %w", err)
			}
			return a.print(object{"ok": true, "chains": r.Chains, "events": r.Events, "unanchored": r.Unanchored},
				"The log verifies: %d events in %d chains, %d not yet anchored.", r.Events, r.Chains, r.Unanchored)
		},
	})
}

func (a *app) auditShowCommand() *cobra.Command {
	query := &pb.AuditQuery{}
	cmd := &cobra.Command{
		Use:   "show TICKET",
		Short: "Show every decision about one ticket",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var entries []*pb.AuditEntry
			if query.TicketId = args[0]; query.TicketId == "" {
				return errors.New("name a ticket")
			}
			if err := a.search(cmd.Context(), query, func(e *pb.AuditEntry) error { entries = append(entries, e); return nil }); err != nil {
				return err
			}
			if len(entries) == 0 {
				return fmt.Errorf("the log has nothing about a ticket %q", query.TicketId)
			}
			// After a crash, the log may have taken some events later than their successors.
			slices.SortStableFunc(entries, func(a, b *pb.AuditEntry) int { return a.Event.At.AsTime().Compare(b.Event.At.AsTime()) })
			for _, entry := range entries {
				if err := a.printEntry(entry, true); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&query.Tenant, "tenant", "", "only this tenant's ticket")
	return cmd
}

func (a *app) auditSearchCommand() *cobra.Command {
	query := &pb.AuditQuery{}
	cmd := &cobra.Command{
		Use:   "search",
		Short: "List the events that match every flag, oldest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.search(cmd.Context(), query, func(e *pb.AuditEntry) error { return a.printEntry(e, false) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&query.Tenant, "tenant", "", "a tenant, or _system for halts")
	flags.StringVar(&query.Customer, "customer", "", "a requester's e-mail, id or phone, or the back office's id")
	flags.StringVar(&query.Tool, "tool", "", "a tool's name")
	flags.StringVar(&query.Skill, "skill", "", "a skill's name")
	flags.StringVar(&query.SkillVersion, "skill-version", "", "a skill's version")
	flags.StringVar(&query.Kind, "kind", "", "a kind of event, such as effect_done")
	flags.BoolVar(&query.IncidentsOnly, "incidents", false, "only attacks and forgeries")
	flags.Func("since", "a `TIME`: 2026-01-31 (UTC), 2026-01-31T09:00:00Z, or 2h for that long ago", timeFlag(&query.Since))
	flags.Func("until", "a `TIME` before which the events happened", timeFlag(&query.Until))
	return cmd
}

func timeFlag(into **timestamppb.Timestamp) func(string) error {
	return func(text string) error {
		if ago, err := time.ParseDuration(text); err == nil {
			*into = timestamppb.New(time.Now().Add(-ago))
			return nil
		}
		at, err := value.Timestamp.Parse(text)
		if err == nil {
			*into = timestamppb.New(at.(time.Time))
		}
		return err
	}
}

func (a *app) search(ctx context.Context, query *pb.AuditQuery, found func(*pb.AuditEntry) error) error {
	c, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	return a.withOpsOrUser(ctx, c, []string{seal.Audit}, func(p *bus.Client) error {
		for err := settle(ctx, p); ; {
			var page *pb.AuditPage
			if err == nil {
				page, err = bus.Ask[*pb.AuditPage](ctx, p, bus.AuditLog, query)
			}
			if len(page.GetEntries()) == 0 {
				return err
			}
			for _, entry := range page.Entries {
				err = cmp.Or(err, found(entry))
			}
			query.Cursor = page.Cursor
		}
	})
}

func (a *app) printEntry(entry *pb.AuditEntry, inFull bool) error {
	e := entry.Event
	if a.json {
		flat := object{}
		text, err := pb.JSON(e)
		if err == nil {
			err = json.Unmarshal(text, &flat)
		}
		flat["seq"], flat["service"], flat["erased"] = entry.Seq, entry.Service, entry.Erased
		return cmp.Or(err, a.printJSON(flat))
	}
	words := []string{e.At.AsTime().Format("2006-01-02T15:04:05.000Z"), e.Tenant, e.TicketId, entry.Service, e.Kind, e.Tool, e.Reason}
	if e.Incident {
		words = append(words, "INCIDENT")
	}
	if entry.Erased {
		words = append(words, "ERASED")
	}
	for name, fact := range yamlfile.Sorted(e.Facts) {
		if fact != "" {
			words = append(words, fmt.Sprintf("%s=%q", name, fact))
		}
	}
	text := strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), "  ")
	if personal := value.Describe(e.Personal); inFull && personal != "" {
		text += "\n    " + personal
	}
	return a.print(nil, "%s", text)
}
