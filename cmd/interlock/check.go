package main

import (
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
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Compile the whole configuration, and compare its tools with their back ends",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.check(cmd.Context()) },
	}
}

func (a *app) check(ctx context.Context) error {
	folder, err := checkFolder(ctx, a.dir)
	if problems, ok := errors.AsType[yamlfile.Problems](err); ok && a.json {
		for _, problem := range problems {
			if err := a.printJSON(problem); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	for _, tenant := range yamlfile.Sorted(folder.Tenants) {
		if err := a.printCheckedTenant(folder.Settings, tenant); err != nil {
			return err
		}
	}
	return nil
}

// checkFolder compiles a folder, reads its documents and checks its tools. A back end that can't be reached is
// reported on standard error, and is not a problem of the folder.
func checkFolder(ctx context.Context, dir string) (*compiled.Folder, error) {
	folder, err := compiler.Load(dir)
	if err != nil {
		return nil, err
	}
	var problems yamlfile.Problems
	for _, tenant := range folder.Tenants {
		// Read the documents here, because OpenReadOnly doesn't when the tenant searches Qdrant.
		store.Read(connections.Documents(folder.Settings, tenant.Name), &problems)
		backends, openErr := connections.OpenReadOnly(folder, tenant, &problems)
		checkErr := backends.Check(ctx, &problems) // checks the back ends that did open
		if err := errors.Join(openErr, checkErr); err != nil {
			notify("Could not reach, and so did not check:\n%v", err)
		}
		backends.Close()
	}
	return folder, problems.Err()
}

func (a *app) printCheckedTenant(config *settings.Settings, tenant *compiled.Tenant) error {
	mode := "shadow"
	if tenant.Live {
		mode = "live"
	}
	result := object{"tenant": tenant.Name, "mode": mode, "tools": len(tenant.Tools), "skills": len(tenant.Skills), "digest": tenant.Digest}
	text := fmt.Sprintf("%s: ok, %s, %d tools, %d skills", tenant.Name, mode, len(tenant.Tools), len(tenant.Skills))
	if warnings := compiler.Warnings(config, tenant); len(warnings) > 0 {
		result["warnings"] = warnings
		text += field("warning", strings.Join(warnings, "\n"))
	}
	return a.print(result, "%s", text)
}
