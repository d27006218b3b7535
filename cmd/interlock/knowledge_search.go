package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/tenant/connections"
)

type knowledgeSearchFlags struct {
	tenant      string
	language    string
	pastTickets bool
}

func (a *app) knowledgeSearchCommand() *cobra.Command {
	var opts knowledgeSearchFlags
	cmd := &cobra.Command{
		Use:   "search QUERY --tenant NAME",
		Short: "Print the sections that a skill would find, with their scores",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.searchKnowledge(cmd.Context(), strings.Join(args, " "), opts)
		},
	}
	cmd.Flags().StringVar(&opts.tenant, "tenant", "", "the tenant whose documents to search; needed if there are several")
	cmd.Flags().StringVar(&opts.language, "language", "", "search only this language's folder, such as en; by default, all")
	cmd.Flags().BoolVar(&opts.pastTickets, "past-tickets", false, "search past_tickets/ instead of knowledge/")
	return cmd
}

func (a *app) searchKnowledge(ctx context.Context, query string, opts knowledgeSearchFlags) error {
	folder, tenant, err := loadTenant(a.dir, opts.tenant)
	if err != nil {
		return err
	}
	if opts.language != "" {
		if err := locale.CheckLanguage(opts.language); err != nil {
			return fmt.Errorf("--language: %w", err)
		}
	}
	collection := store.Knowledge
	if opts.pastTickets {
		collection = store.PastTickets
	}

	var problems yamlfile.Problems
	documents := store.Open(connections.Documents(folder.Settings, tenant.Name), &problems)
	defer documents.Close()
	for _, problem := range problems {
		notify("left out: %s", problem)
	}
	hits, err := documents.Search(ctx, collection, query, opts.language)
	if err != nil {
		return err
	}
	if len(hits) == 0 {
		notify("No section scores high enough to be an answer.")
	}
	for _, hit := range hits {
		score := math.Round(hit.Score*1e4) / 1e4
		result := object{"score": score, "title": hit.Title, "text": hit.Text, "source": hit.Source, "language": hit.Language}
		if err := a.print(result, "%.3f  %s%s%s", hit.Score, hit.Source, field("title", hit.Title), field("text", hit.Text)); err != nil {
			return err
		}
	}
	return nil
}
