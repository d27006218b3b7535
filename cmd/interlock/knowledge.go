package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge/store"
	"github.com/interlock/interlock/internal/locale"
	"github.com/interlock/interlock/internal/source"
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
			c, err := config.LoadSettings(a.dir)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("tenant") && c.Tenants[tenant] == nil {
				return fmt.Errorf("unknown tenant %q; this folder has %s", tenant, source.Choices(c.Tenants))
			}
			var problems source.Problems
			for name, t := range source.Sorted(c.Tenants) {
				if tenant != "" && name != tenant {
					continue
				}
				if err = a.syncTenant(cmd.Context(), c, t, store.Read(c, t, &problems)); err != nil {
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

func (a *app) syncTenant(ctx context.Context, c *config.Config, t *config.Tenant, documents store.Documents) error {
	done, err := store.Sync(ctx, c, t, documents)
	if errors.Is(err, store.ErrEmbedded) {
		return a.print(object{"tenant": t.Name, "store": "embedded"}, "%s: %v; services read the folders when they start", t.Name, err)
	}
	for _, s := range done {
		result := object{"tenant": t.Name, "store": "qdrant", "folder": s.Shelf, "sections": s.Sections, "changed": s.Changed, "removed": s.Removed}
		state := map[bool]string{true: "updated", false: "unchanged"}[s.Changed]
		if err := a.print(result, "%s/%s: %s; sections: %d, stale ones removed: %d", t.Name, s.Shelf, state, s.Sections, s.Removed); err != nil {
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("syncing %s: %w", t.Name, err)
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
			return a.searchShelf(cmd.Context(), c, t, shelf, strings.Join(args, " "), language)
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "the tenant whose documents to search; needed if there are several")
	cmd.Flags().StringVar(&language, "language", "", "search only this language's folder, such as en; by default, all")
	cmd.Flags().BoolVar(&pastTickets, "past-tickets", false, "search past_tickets/ instead of knowledge/")
	return cmd
}

func (a *app) searchShelf(ctx context.Context, c *config.Config, t *config.Tenant, shelf store.Shelf, query, language string) error {
	var problems source.Problems
	documents := store.Open(c, t, &problems)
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
