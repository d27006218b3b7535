package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) auditCommand() *cobra.Command {
	return group("audit", "Read and verify the audit log", a.auditShowCommand(), a.auditSearchCommand(), a.auditVerifyCommand())
}

// queryAuditLog calls handle with each entry that matches the query, in the log's order.
func (a *app) queryAuditLog(ctx context.Context, query *pb.AuditQuery, handle func(*pb.AuditEntry) error) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	return a.withOpsOrUserClient(ctx, config, []string{seal.Audit}, func(client *bus.Client) error {
		if err := awaitAuditLog(ctx, client); err != nil {
			return err
		}
		return readAuditPages(ctx, client, query, handle)
	})
}

func readAuditPages(ctx context.Context, client *bus.Client, query *pb.AuditQuery, handle func(*pb.AuditEntry) error) error {
	for {
		page, err := bus.Ask[*pb.AuditPage](ctx, client, bus.AuditLog, query)
		if err != nil || len(page.Entries) == 0 {
			return err
		}
		for _, entry := range page.Entries {
			if err := handle(entry); err != nil {
				return err
			}
		}
		query.Cursor = page.Cursor
	}
}

// printAuditEntry prints one entry. As text, it has the event's personal data only if withPersonal is set.
func (a *app) printAuditEntry(entry *pb.AuditEntry, withPersonal bool) error {
	if a.json {
		flat, err := flattenAuditEntry(entry)
		if err != nil {
			return fmt.Errorf("encoding event %d: %w", entry.Seq, err)
		}
		return a.printJSON(flat)
	}
	text := describeAuditEntry(entry)
	if withPersonal {
		if personal := value.Describe(entry.Event.Personal); personal != "" {
			text += "\n    " + personal
		}
	}
	return a.print(nil, "%s", text)
}

// flattenAuditEntry returns one JSON object with the fields of both the entry and its event.
func flattenAuditEntry(entry *pb.AuditEntry) (object, error) {
	encoded, err := pb.JSON(entry.Event)
	if err != nil {
		return nil, err
	}
	flat := object{}
	if err := json.Unmarshal(encoded, &flat); err != nil {
		return nil, err
	}
	flat["seq"] = entry.Seq
	flat["service"] = entry.Service
	flat["erased"] = entry.Erased
	return flat, nil
}

func describeAuditEntry(entry *pb.AuditEntry) string {
	event := entry.Event
	at := event.At.AsTime().Format("2006-01-02T15:04:05.000Z")
	columns := []string{at, event.Tenant, event.TicketId, entry.Service, event.Kind, event.Tool, event.Reason}
	columns = slices.DeleteFunc(columns, func(column string) bool { return column == "" })
	if event.Incident {
		columns = append(columns, "INCIDENT")
	}
	if entry.Erased {
		columns = append(columns, "ERASED")
	}
	for name, fact := range yamlfile.Sorted(event.Facts) {
		if fact != "" {
			columns = append(columns, fmt.Sprintf("%s=%q", name, fact))
		}
	}
	return strings.Join(columns, "  ")
}
