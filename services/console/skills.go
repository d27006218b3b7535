package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// intentSkills is every skill that can answer one intent.
type intentSkills struct {
	Intent, Description string
	// Written is the skill in the operator's folder, or nil.
	Written *skill.Skill
	History *pb.SkillHistory
	// Versions are the learned ones, newest first. Active and Ready (for activation) are among them, or nil.
	Versions      []*version
	Active, Ready *version
}

type version struct {
	*pb.Revision
	// CurrentState and Why allow for what has changed in the operator's folder since the planner last looked.
	CurrentState, Why string
}

func (u *userRequest) skillsOf(intent string) (intentSkills, error) {
	declared, known := u.tenant.Intents[intent]
	if !known {
		return intentSkills{}, errNotFound
	}
	history, err := u.host.Learned.History(u.ctx, u.tenant.Name, intent)
	if err != nil {
		return intentSkills{}, err
	}
	skills := intentSkills{Intent: intent, Description: declared.Description, Written: u.tenant.Active[intent], History: history}
	for _, revision := range slices.Backward(history.Revisions) {
		state, why := u.host.Learned.State(u.tenant, intent, revision)
		learned := &version{Revision: revision, CurrentState: state, Why: why}
		switch state {
		case pb.Active:
			skills.Active = learned
		case pb.Simulated:
			skills.Ready = learned
		}
		skills.Versions = append(skills.Versions, learned)
	}
	return skills, nil
}

func (u *userRequest) skills() error {
	var all []intentSkills
	for intent := range yamlfile.Sorted(u.tenant.Intents) {
		skills, err := u.skillsOf(intent)
		if err != nil {
			return err
		}
		if intent != outcome.NoIntent {
			all = append(all, skills)
		}
	}
	return u.show("skills", "skills", "Skills", all)
}

type skillPage struct {
	intentSkills
	Shown *version
	// Base is what Diff compares with: the active version, or else the one before. It may be nil.
	Base    *pb.Revision
	Diff    []diffLine
	Verdict *pb.Verdict
	Trials  []timelineEvent
	// RollsBackTo is zero if a rollback leaves the intent to people.
	RollsBackTo uint32
	Activatable bool
}

// skill shows the learned version that the query names, or else the newest.
func (u *userRequest) skill() error {
	skills, err := u.skillsOf(u.request.PathValue("intent"))
	if err != nil {
		return err
	}
	wanted := u.query("version")
	index := slices.IndexFunc(skills.Versions, func(r *version) bool { return wanted == "" || wanted == fmt.Sprint(r.Number) })
	if index < 0 {
		return errNotFound
	}
	shown := skills.Versions[index]
	page := skillPage{
		intentSkills: skills,
		Shown:        shown,
		Verdict:      u.host.Learned.Verdict(u.tenant.Name, shown.Revision),
		RollsBackTo:  u.host.Learned.Rollback(u.tenant, skills.History).Number,
		Activatable:  skills.Written == nil && slices.Contains([]string{pb.Simulated, pb.Retired, pb.Suspended}, shown.State()),
	}
	if skills.Active != nil && skills.Active != shown {
		page.Base = skills.Active.Revision
	} else if index+1 < len(skills.Versions) {
		page.Base = skills.Versions[index+1].Revision
	}
	page.Diff = diff(cmp.Or(page.Base, shown.Revision).Source, shown.Source)
	if page.Verdict != nil {
		if page.Trials, err = u.latestTrials(skills.Intent, shown.SkillVersion); err != nil {
			return err
		}
	}
	return u.show("skills", "skill", humanize(skills.Intent), page)
}

// latestTrials returns the audit events of the sandbox's latest runs of a learned version.
func (u *userRequest) latestTrials(intent, skillVersion string) ([]timelineEvent, error) {
	query := &pb.AuditQuery{Kind: string(event.SkillTried), Skill: compiled.LearnedName(intent), SkillVersion: skillVersion}
	trials, err := u.auditEvents(query)
	if err != nil {
		return nil, err
	}
	return trials[max(0, len(trials)-limit.SampleTickets):], nil
}

// activate activates a learned version, or rolls the active one back.
func (u *userRequest) activate() error {
	rollback, err := u.choice("order", "rollback", "activate")
	if err != nil {
		return err
	}
	skills, err := u.skillsOf(u.request.PathValue("intent"))
	if err != nil {
		return err
	}
	if u.field("generation") != strconv.FormatUint(skills.History.Generation, 10) {
		return errors.New("the skill has changed since you were shown it; look at it again")
	}
	number, _ := strconv.ParseUint(u.field("version"), 10, 32) // a malformed number is 0, which the planner refuses
	order := skills.History.Activation(skills.History.Revision(uint32(number)))
	if rollback {
		order = u.host.Learned.Rollback(u.tenant, skills.History)
	}
	history, err := ask[*pb.SkillHistory](u, bus.Activations, order)
	if err != nil {
		return err
	}
	active := history.In(pb.Active)
	if active == nil {
		return u.finishAction("skills/"+skills.Intent, flash{Text: "No version is active, so these tickets go to people."})
	}
	page := fmt.Sprintf("skills/%s?version=%d", skills.Intent, active.Number)
	return u.finishAction(page, flash{Text: fmt.Sprintf("Version %d is active.", active.Number)})
}
