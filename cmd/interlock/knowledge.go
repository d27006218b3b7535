package main

import (
	"github.com/spf13/cobra"
)

func (a *app) knowledgeCommand() *cobra.Command {
	return group("knowledge", "Sync and search the tenants' documents", a.knowledgeSyncCommand(), a.knowledgeSearchCommand())
}
