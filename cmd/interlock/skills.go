package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A shelf is one tenant's learned skills, as a supervisor reaches them.
type shelf struct {
	printer
	tenant  *compiled.Tenant
	party   *bus.Client
	library *learned.Skills
}

func (a *app) skillsCommand() *cobra.Command {
	var tenant string
	command := func(use, short string, args cobra.PositionalArgs, needs []string, do func(shelf, context.Context, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			c, t, err := a.loadTenant(tenant)
			if err != nil {
				return err
			}
			if name, err := a.user(c.Settings); err == nil && !c.Users.May(name, settings.Viewer, t.Name) {
				return fmt.Errorf("%s has no role for %s", name, t.Name)
			}
			return a.withUser(cmd.Context(), c.Settings, needs, func(p *bus.Client) error {
				l, err := learned.Open(cmd.Context(), c, p)
				if err != nil {
					return err
				}
				return do(shelf{a.printer, t, p, l}, cmd.Context(), args)
			})
		}}
	}
	planning, versioned := []string{seal.Planner, seal.Audit}, cobra.RangeArgs(1, 2)
	cmd := group("skills", "Review and control the skills that are learned from a model",
		command("list", "Show each written skill, and each version of a learned one", cobra.NoArgs, nil, shelf.list),
		command("show INTENT [VERSION]", "Show a version's life and its source; by default the latest", versioned, nil, shelf.show),
		command("export INTENT [VERSION]", "Print a version as a file for the skills folder", versioned, nil, shelf.export),
		command("propose INTENT [DESCRIPTION]", "Ask the model for a new version, perhaps in your own words", versioned, append(planning, seal.Sandbox), shelf.propose),
		command("activate INTENT VERSION", "Let a version that has the sandbox's pass answer tickets", cobra.ExactArgs(2), planning, shelf.activate),
		command("rollback INTENT", "Suspend the active version, and return to the one before it", cobra.ExactArgs(1), planning, shelf.rollback))
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "the skills' tenant; needed if there are several")
	return a.underUser(cmd)
}

// find reads the arguments INTENT and VERSION. A learned skill's name serves for its intent.
func (s shelf) find(ctx context.Context, args []string) (*pb.SkillHistory, *pb.Revision, error) {
	intent := args[0]
	if of, learned := s.tenant.IntentOfLearned(intent); learned {
		intent = of
	} else if _, known := s.tenant.Intents[intent]; !known {
		return nil, nil, fmt.Errorf("unknown intent %q; %s has %s", intent, s.tenant.Name, yamlfile.Choices(s.tenant.Intents))
	}
	h, err := s.library.History(ctx, s.tenant.Name, intent)
	if err != nil || len(args) == 1 {
		return h, h.In(), err
	}
	number, _ := strconv.ParseUint(args[1], 10, 32) // nonsense is 0, which no version has
	if r := h.Revision(uint32(number)); r != nil {
		return h, r, nil
	}
	return nil, nil, fmt.Errorf("%s has no version %q; see `interlock skills list`", intent, args[1])
}

func (s shelf) list(ctx context.Context, _ []string) error {
	for intent := range yamlfile.Sorted(s.tenant.Intents) {
		h, err := s.library.History(ctx, s.tenant.Name, intent)
		if written := s.tenant.Active[intent]; written != nil && err == nil {
			err = s.print(object{
				"tenant": s.tenant.Name, "intent": intent, "name": written.Name, "learned": false,
				"state": pb.Active, "risk": written.Risk().String(), "skill_version": written.Version,
			}, "%-24s written    %-10s %-7s %s", intent, pb.Active, written.Risk(), written.Name)
		}
		for _, r := range h.Revisions {
			err = cmp.Or(err, s.print(s.summary(h, r), "%s", s.describe(h, r)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s shelf) summary(h *pb.SkillHistory, r *pb.Revision) object {
	state, why := s.library.State(s.tenant, h.Intent, r)
	return object{
		"tenant": h.Tenant, "intent": h.Intent, "name": compiled.LearnedName(h.Intent), "learned": true,
		"version": r.Number, "state": state, "why": why, "risk": r.Risk, "skill_version": r.SkillVersion,
	}
}

func (s shelf) describe(h *pb.SkillHistory, r *pb.Revision) string {
	state, why := s.library.State(s.tenant, h.Intent, r)
	why, _, _ = strings.Cut(why, "\n")
	return fmt.Sprintf("%-24s version %-2d %-10s %-7s %s", h.Intent, r.Number, state, r.Risk, why)
}

func (s shelf) show(ctx context.Context, args []string) error {
	h, r, err := s.find(ctx, args)
	if r == nil {
		return cmp.Or(err, errNoneLearned(h))
	}
	return s.printRevision(h, r)
}

func errNoneLearned(h *pb.SkillHistory) error {
	return fmt.Errorf("no skill has been learned for %s: %s", h.GetIntent(), learned.Standing(h))
}

func (s shelf) printRevision(h *pb.SkillHistory, r *pb.Revision) error {
	result, text := s.summary(h, r), s.describe(h, r)+field("asked for", r.Description)
	result["source"], result["changes"], result["model"], result["documents"] = r.Source, wires(r.Changes), r.Model, r.Documents
	for path := range yamlfile.Sorted(r.Documents) {
		text += field("read", path)
	}
	for _, c := range r.Changes {
		text += field(c.State, c.At.AsTime().Format(time.RFC3339)+"  "+strings.TrimSpace(c.By+"  "+c.Why))
	}
	if s.library.Verdict(h.Tenant, r) != nil {
		text += field("trials", "interlock audit search --json --kind skill_tried --skill-version "+r.SkillVersion)
	}
	return s.print(result, "%s\n\n%s", text, strings.TrimSpace(r.Source))
}

func (s shelf) export(ctx context.Context, args []string) error {
	h, r, err := s.find(ctx, args)
	if len(args) == 1 {
		r = cmp.Or(h.In(pb.Active), r)
	}
	if r == nil {
		return cmp.Or(err, errNoneLearned(h))
	}
	// Under its own name it would pass for the learned one.
	text := strings.Replace(r.Source, "name: "+compiled.LearnedName(h.Intent), "name: "+h.Intent, 1)
	return s.print(object{"source": text}, "%s", strings.TrimSpace(text))
}

func (s shelf) propose(ctx context.Context, args []string) error {
	h, before, err := s.find(ctx, args[:1])
	if err != nil {
		return err
	}
	description := strings.ToValidUTF8(strings.Join(args[1:], " "), "")
	h, err = bus.Ask[*pb.SkillHistory](ctx, s.party, bus.Proposals, &pb.Proposal{Tenant: h.Tenant, Intent: h.Intent, Description: description, Generation: h.Generation})
	for err == nil && h.Busy() {
		time.Sleep(100 * time.Millisecond)
		h, err = s.library.History(ctx, h.Tenant, h.Intent)
	}
	if r := h.In(); err == nil && r.GetNumber() > before.GetNumber() {
		if err = s.printRevision(h, r); r.State() == pb.Rejected {
			err = errors.New("the proposal was rejected")
		}
	} else if err == nil {
		err = errors.New(cmp.Or(h.Setback, "the planner stopped before the model had answered"))
	}
	return cmp.Or(err, settle(ctx, s.party))
}

func (s shelf) activate(ctx context.Context, args []string) error {
	h, r, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	return s.order(ctx, h.Activation(r))
}

func (s shelf) rollback(ctx context.Context, args []string) error {
	h, _, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	return s.order(ctx, s.library.Rollback(s.tenant, h))
}

func (s shelf) order(ctx context.Context, a *pb.Activation) error {
	h, err := bus.Ask[*pb.SkillHistory](ctx, s.party, bus.Activations, a)
	if err != nil {
		return err
	}
	if r := h.In(pb.Active); r != nil {
		err = s.print(s.summary(h, r), "%s", s.describe(h, r))
	} else {
		err = s.print(object{"tenant": h.Tenant, "intent": h.Intent, "version": 0}, "No version is active, so tickets about %s go to people.", h.Intent)
	}
	return cmp.Or(err, settle(ctx, s.party))
}
