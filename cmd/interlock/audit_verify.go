package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/services/audit"
)

func (a *app) auditVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that nothing in the log was edited, removed or reordered",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.verifyAuditLog(cmd.Context()) },
	}
}

func (a *app) verifyAuditLog(ctx context.Context) error {
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return fmt.Errorf("finding the folder: %w", err)
	}
	report, err := audit.Verify(ctx, dir)
	if err != nil {
		if a.json {
			_ = a.printJSON(object{"ok": false, "error": err.Error()}) // the exit code reports the failure too
		}
		return fmt.Errorf("the log does not verify: %w", err)
	}
	result := object{"ok": true, "chains": report.Chains, "events": report.Events, "unanchored": report.Unanchored}
	return a.print(result, "The log verifies: %d events in %d chains, %d not yet anchored.", report.Events, report.Chains, report.Unanchored)
}
