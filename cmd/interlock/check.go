package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/knowledge/store"
	"github.com/interlock/interlock/internal/reading"
	"github.com/interlock/interlock/internal/source"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Compile the whole configuration, and compare its tools with their back ends",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := check(cmd.Context(), a.dir)
			if problems, ok := errors.AsType[source.Problems](err); ok && a.json {
				for _, p := range problems {
					err = cmp.Or(a.printJSON(p), err)
				}
			}
			if err != nil {
				return err
			}
			for name, t := range source.Sorted(c.Tenants) {
				mode := map[bool]string{true: "live", false: "shadow"}[t.Live]
				summary := object{"tenant": name, "mode": mode, "tools": len(t.Tools), "skills": len(t.Skills), "digest": t.Digest}
				text := fmt.Sprintf("%s: ok, %s, %d tools, %d skills", name, mode, len(t.Tools), len(t.Skills))
				if warnings := c.Warnings(t); len(warnings) > 0 {
					summary["warnings"] = warnings
					text += field("warning", strings.Join(warnings, "\n"))
				}
				if err := a.print(summary, "%s", text); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func check(ctx context.Context, dir string) (*config.Config, error) {
	c, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	var problems source.Problems
	for _, t := range c.Tenants {
		store.Read(c, t, &problems) // a reader that searches Qdrant opens no documents
		reader, err := reading.Open(c, t, &problems)
		if err := errors.Join(err, reader.Check(ctx, &problems)); err != nil {
			notify("Could not reach, and so did not check:\n%v", err)
		}
		reader.Close()
	}
	return c, problems.Err()
}
