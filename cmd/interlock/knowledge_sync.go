package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) knowledgeSyncCommand() *cobra.Command {
	var tenant string
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Make Qdrant hold exactly what is in knowledge/ and past_tickets/",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.syncKnowledge(cmd.Context(), tenant, cmd.Flags().Changed("tenant"))
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "the one tenant to sync; by default, all")
	return cmd
}

// syncKnowledge syncs every tenant unless --tenant was given. An empty --tenant is an unknown tenant, and doesn't mean all.
func (a *app) syncKnowledge(ctx context.Context, tenant string, tenantGiven bool) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	tenants := config.TenantNames
	if tenantGiven {
		if !config.HasTenant(tenant) {
			return fmt.Errorf("unknown tenant %q; this folder has %s", tenant, config.TenantChoices())
		}
		tenants = []string{tenant}
	}
	var problems yamlfile.Problems
	var syncErr error
	for _, name := range tenants {
		options := connections.Documents(config, name)
		documents := store.Read(options, &problems)
		if syncErr = a.syncTenant(ctx, options, documents); syncErr != nil {
			break
		}
	}
	if len(problems) > 0 {
		return errors.Join(syncErr, fmt.Errorf("these documents are left out:\n%w", problems.Err()))
	}
	return syncErr
}

func (a *app) syncTenant(ctx context.Context, options store.Options, documents store.Documents) error {
	tenant := options.Tenant
	synced, syncErr := store.Sync(ctx, options, documents)
	if errors.Is(syncErr, store.ErrEmbedded) {
		return a.print(object{"tenant": tenant, "store": "embedded"}, "%s: %v; services read the folders when they start", tenant, syncErr)
	}
	// Print the folders that were synced, even if a later one failed.
	for _, folder := range synced {
		state := "unchanged"
		if folder.Changed {
			state = "updated"
		}
		result := object{
			"tenant":   tenant,
			"store":    "qdrant",
			"folder":   folder.Corpus,
			"sections": folder.Sections,
			"changed":  folder.Changed,
			"removed":  folder.Removed,
		}
		text := fmt.Sprintf("%s/%s: %s; sections: %d, stale ones removed: %d", tenant, folder.Corpus, state, folder.Sections, folder.Removed)
		if err := a.print(result, "%s", text); err != nil {
			return err
		}
	}
	if syncErr != nil {
		return fmt.Errorf("syncing %s: %w", tenant, syncErr)
	}
	return nil
}
