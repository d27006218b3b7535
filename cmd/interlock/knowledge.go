package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) knowledgeCommand() *cobra.Command {
	return group("knowledge", "Sync and search the tenants' documents", a.knowledgeSyncCommand(), a.knowledgeSearchCommand())
}

func (a *app) knowledgeSyncCommand() *cobra.Command {
	var tenant string
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Make Qdrant hold exactly what is in knowledge/ and past_tickets/",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("tenant") && !c.HasTenant(tenant) {
				return fmt.Errorf("unknown tenant %q; this folder has %s", tenant, c.TenantChoices())
			}
			var problems yamlfile.Problems
			for _, name := range c.TenantNames {
				if tenant != "" && name != tenant {
					continue
				}
				where := connections.Documents(c, name)
				if err = a.syncTenant(cmd.Context(), where, store.Read(where, &problems)); err != nil {
					break
				}
			}
			if len(problems) > 0 {
				err = errors.Join(err, fmt.Errorf("these documents are left out:\n%w", problems.Err()))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "the one tenant to sync; by default, all")
	return cmd
}

func (a *app) syncTenant(ctx context.Context, where store.Options, documents store.Documents) error {
	done, err := store.Sync(ctx, where, documents)
	if errors.Is(err, store.ErrEmbedded) {
		return a.print(object{"tenant": where.Tenant, "store": "embedded"}, "%s: %v; services read the folders when they start", where.Tenant, err)
	}
	for _, s := range done {
		result := object{"tenant": where.Tenant, "store": "qdrant", "folder": s.Shelf, "sections": s.Sections, "changed": s.Changed, "removed": s.Removed}
		state := map[bool]string{true: "updated", false: "unchanged"}[s.Changed]
		if err := a.print(result, "%s/%s: %s; sections: %d, stale ones removed: %d", where.Tenant, s.Shelf, state, s.Sections, s.Removed); err != nil {
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("syncing %s: %w", where.Tenant, err)
	}
	return nil
}

func (a *app) knowledgeSearchCommand() *cobra.Command {
	var tenant, language string
	var pastTickets bool
	cmd := &cobra.Command{
		Use:   "search QUERY --tenant NAME",
		Short: "Print the sections that a skill would find, with their scores",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, t, err := a.loadTenant(tenant)
			if err != nil {
				return err
			}
			if language != "" {
				if err := locale.CheckLanguage(language); err != nil {
					return fmt.Errorf("--language: %w", err)
				}
			}
			shelf := store.Knowledge
			if pastTickets {
				shelf = store.PastTickets
			}
			return a.searchShelf(cmd.Context(), c.Settings, t, shelf, strings.Join(args, " "), language)
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "the tenant whose documents to search; needed if there are several")
	cmd.Flags().StringVar(&language, "language", "", "search only this language's folder, such as en; by default, all")
	cmd.Flags().BoolVar(&pastTickets, "past-tickets", false, "search past_tickets/ instead of knowledge/")
	return cmd
}

func (a *app) searchShelf(ctx context.Context, c *settings.Settings, t *compiled.Tenant, shelf store.Shelf, query, language string) error {
	var problems yamlfile.Problems
	documents := store.Open(connections.Documents(c, t.Name), &problems)
	defer documents.Close()
	for _, p := range problems {
		notify("left out: %s", p)
	}
	hits, err := documents.Search(ctx, shelf, query, language)
	if err != nil {
		return err
	}
	if len(hits) == 0 {
		notify("No section scores high enough to be an answer.")
	}
	for _, h := range hits {
		result := object{"score": math.Round(h.Score*1e4) / 1e4, "title": h.Title, "text": h.Text, "source": h.Source, "language": h.Language}
		if err := a.print(result, "%.3f  %s%s%s", h.Score, h.Source, field("title", h.Title), field("text", h.Text)); err != nil {
			return err
		}
	}
	return nil
}
