package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge/store"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/connections"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Compile the whole configuration, and compare its tools with their back ends",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := check(cmd.Context(), a.dir)
			if problems, ok := errors.AsType[yamlfile.Problems](err); ok && a.json {
				for _, p := range problems {
					err = cmp.Or(a.printJSON(p), err)
				}
			}
			if err != nil {
				return err
			}
			for name, t := range yamlfile.Sorted(c.Tenants) {
				mode := map[bool]string{true: "live", false: "shadow"}[t.Live]
				summary := object{"tenant": name, "mode": mode, "tools": len(t.Tools), "skills": len(t.Skills), "digest": t.Digest}
				text := fmt.Sprintf("%s: ok, %s, %d tools, %d skills", name, mode, len(t.Tools), len(t.Skills))
				if warnings := compiler.Warnings(c.Settings, t); len(warnings) > 0 {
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

func check(ctx context.Context, dir string) (*compiled.Folder, error) {
	c, err := compiler.Load(dir)
	if err != nil {
		return nil, err
	}
	var problems yamlfile.Problems
	for _, t := range c.Tenants {
		store.Read(connections.Documents(c.Settings, t.Name), &problems) // a reader that searches Qdrant opens no documents
		reader, err := connections.OpenReadOnly(c, t, &problems)
		if err := errors.Join(err, reader.Check(ctx, &problems)); err != nil {
			notify("Could not reach, and so did not check:\n%v", err)
		}
		reader.Close()
	}
	return c, problems.Err()
}
