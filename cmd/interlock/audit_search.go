package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) auditSearchCommand() *cobra.Command {
	query := &pb.AuditQuery{}
	cmd := &cobra.Command{
		Use:   "search",
		Short: "List the events that match every flag, oldest first",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.searchAuditLog(cmd.Context(), query) },
	}
	flags := cmd.Flags()
	flags.StringVar(&query.Tenant, "tenant", "", "a tenant, or _system for halts")
	flags.StringVar(&query.Customer, "customer", "", "a requester's e-mail, id or phone, or the back office's id")
	flags.StringVar(&query.Tool, "tool", "", "a tool's name")
	flags.StringVar(&query.Skill, "skill", "", "a skill's name")
	flags.StringVar(&query.SkillVersion, "skill-version", "", "a skill's version")
	flags.StringVar(&query.Kind, "kind", "", "a kind of event, such as effect_done")
	flags.BoolVar(&query.IncidentsOnly, "incidents", false, "only incidents: attacks, forgeries and contradictions")
	flags.Func("since", "a `TIME`: 2026-01-31 (UTC), 2026-01-31T09:00:00Z, or 2h for that long ago", timeFlag(&query.Since))
	flags.Func("until", "a `TIME` before which the events happened", timeFlag(&query.Until))
	a.addOptionalUserFlag(cmd)
	return cmd
}

func (a *app) searchAuditLog(ctx context.Context, query *pb.AuditQuery) error {
	return a.queryAuditLog(ctx, query, func(entry *pb.AuditEntry) error { return a.printAuditEntry(entry, false) })
}

// timeFlag returns the parser of a flag that takes a date, a time, or a duration that counts back from now.
func timeFlag(target **timestamppb.Timestamp) func(string) error {
	return func(text string) error {
		if ago, err := time.ParseDuration(text); err == nil {
			*target = timestamppb.New(time.Now().Add(-ago))
			return nil
		}
		at, err := value.Timestamp.Parse(text)
		if err != nil {
			return err
		}
		*target = timestamppb.New(at.(time.Time))
		return nil
	}
}
