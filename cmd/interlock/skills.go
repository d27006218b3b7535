package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A skillsClient reads and changes one tenant's learned skills, as the current user.
type skillsClient struct {
	printer
	tenant *compiled.Tenant
	client *bus.Client
	skills *learned.Skills
}

// A skillsAction is the body of one subcommand of `skills`.
type skillsAction func(s skillsClient, ctx context.Context, args []string) error

func (a *app) skillsCommand() *cobra.Command {
	var tenant string
	run := func(action skillsAction, services ...string) runFunc {
		return func(cmd *cobra.Command, args []string) error {
			return a.runSkillsAction(cmd.Context(), tenant, services, action, args)
		}
	}
	cmd := group("skills", "Review and control the skills that are learned from a model",
		&cobra.Command{
			Use:   "list",
			Short: "Show each written skill, and each version of a learned one",
			Args:  cobra.NoArgs,
			RunE:  run(skillsClient.list),
		},
		&cobra.Command{
			Use:   "show INTENT [VERSION]",
			Short: "Show a version's history and its source; by default the latest",
			Args:  cobra.RangeArgs(1, 2),
			RunE:  run(skillsClient.show),
		},
		&cobra.Command{
			Use:   "export INTENT [VERSION]",
			Short: "Print a version as a file for the skills folder",
			Args:  cobra.RangeArgs(1, 2),
			RunE:  run(skillsClient.export),
		},
		&cobra.Command{
			Use:   "propose INTENT [DESCRIPTION]",
			Short: "Ask the model for a new version, optionally with your description of what it should do",
			Args:  cobra.RangeArgs(1, 2),
			RunE:  run(skillsClient.propose, seal.Planner, seal.Audit, seal.Sandbox),
		},
		&cobra.Command{
			Use:   "activate INTENT VERSION",
			Short: "Let a version answer tickets, once it has passed the sandbox's trials",
			Args:  cobra.ExactArgs(2),
			RunE:  run(skillsClient.activate, seal.Planner, seal.Audit),
		},
		&cobra.Command{
			Use:   "rollback INTENT",
			Short: "Suspend the active version, and return to the one before it",
			Args:  cobra.ExactArgs(1),
			RunE:  run(skillsClient.rollback, seal.Planner, seal.Audit),
		},
	)
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "the skills' tenant; needed if there are several")
	a.addUserFlag(cmd)
	return cmd
}

func (a *app) runSkillsAction(ctx context.Context, tenantName string, services []string, action skillsAction, args []string) error {
	folder, tenant, err := loadTenant(a.dir, tenantName)
	if err != nil {
		return err
	}
	name, err := a.currentUser(folder.Settings)
	if err != nil {
		return err
	}
	if !folder.Users.May(name, settings.Viewer, tenant.Name) {
		return fmt.Errorf("%s has no role for %s", name, tenant.Name)
	}
	return a.withUserClient(ctx, folder.Settings, services, func(client *bus.Client) error {
		skills, err := learned.Open(ctx, folder, client)
		if err != nil {
			return fmt.Errorf("opening the learned skills: %w", err)
		}
		return action(skillsClient{printer: a.printer, tenant: tenant, client: client, skills: skills}, ctx, args)
	})
}

// find looks up the arguments INTENT and VERSION. A learned skill's name may stand for its intent.
// Without a VERSION it returns the latest revision, which is nil if nothing has been learned.
func (s skillsClient) find(ctx context.Context, args []string) (*pb.SkillHistory, *pb.Revision, error) {
	intent := args[0]
	if intentOfSkill, isSkillName := s.tenant.IntentOfLearned(intent); isSkillName {
		intent = intentOfSkill
	} else if _, known := s.tenant.Intents[intent]; !known {
		return nil, nil, fmt.Errorf("unknown intent %q; %s has %s", intent, s.tenant.Name, yamlfile.Choices(s.tenant.Intents))
	}
	history, err := s.skills.History(ctx, s.tenant.Name, intent)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the learned skills: %w", err)
	}
	if len(args) == 1 {
		return history, history.In(), nil
	}
	number, _ := strconv.ParseUint(args[1], 10, 32) // anything but a number gives 0, which no version has
	revision := history.Revision(uint32(number))
	if revision == nil {
		return nil, nil, fmt.Errorf("%s has no version %q; see `interlock skills list`", intent, args[1])
	}
	return history, revision, nil
}

// summarize returns a revision as a JSON object, and as one line of text.
func (s skillsClient) summarize(history *pb.SkillHistory, revision *pb.Revision) (object, string) {
	state, why := s.skills.State(s.tenant, history.Intent, revision)
	result := object{
		"tenant":        history.Tenant,
		"intent":        history.Intent,
		"name":          compiled.LearnedName(history.Intent),
		"learned":       true,
		"version":       revision.Number,
		"state":         state,
		"why":           why,
		"risk":          revision.Risk,
		"skill_version": revision.SkillVersion,
	}
	firstLine, _, _ := strings.Cut(why, "\n")
	return result, fmt.Sprintf("%-24s version %-2d %-10s %-7s %s", history.Intent, revision.Number, state, revision.Risk, firstLine)
}

func (s skillsClient) printSummary(history *pb.SkillHistory, revision *pb.Revision) error {
	result, text := s.summarize(history, revision)
	return s.print(result, "%s", text)
}
