package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A shelf is all that can answer one intent.
type shelf struct {
	Intent, Description string
	// Written may be nil.
	Written *skill.Skill
	History *pb.SkillHistory
	// Versions are the learned ones, newest first. Active and Ready are among them, or nil.
	Versions      []*version
	Active, Ready *version
}

type version struct {
	*pb.Revision
	// Standing and Why allow for what has changed in the folder since the planner last looked.
	Standing, Why string
}

func (v *visit) shelf(name string) (s shelf, err error) {
	declared, known := v.tenant.Intents[name]
	if !known {
		return s, errNotFound
	}
	s = shelf{Intent: name, Description: declared.Description, Written: v.tenant.Active[name]}
	if s.History, err = v.host.Learned.History(v.ctx, v.tenant.Name, name); err != nil {
		return s, err
	}
	for _, r := range slices.Backward(s.History.Revisions) {
		learned := &version{Revision: r}
		switch learned.Standing, learned.Why = v.host.Learned.State(v.tenant, name, r); learned.Standing {
		case pb.Active:
			s.Active = learned
		case pb.Simulated:
			s.Ready = learned
		}
		s.Versions = append(s.Versions, learned)
	}
	return s, nil
}

func (v *visit) skills() error {
	var shelves []shelf
	for name := range yamlfile.Sorted(v.tenant.Intents) {
		if s, err := v.shelf(name); err != nil {
			return err
		} else if name != outcome.NoIntent {
			shelves = append(shelves, s)
		}
	}
	return v.show("skills", "skills", "Skills", shelves)
}

type skillPage struct {
	shelf
	Shown *version
	// Base is what Diff compares with: the active version, or else the one before. It may be nil.
	Base    *pb.Revision
	Diff    []diffLine
	Verdict *pb.Verdict
	Trials  []moment
	// RollsBackTo is zero if a rollback leaves the intent to people.
	RollsBackTo uint32
	Activatable bool
}

func (v *visit) skill() error {
	s, err := v.shelf(v.r.PathValue("intent"))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(s.Versions, func(r *version) bool { return v.query("version") == "" || v.query("version") == fmt.Sprint(r.Number) })
	if i < 0 {
		return errNotFound
	}
	page := skillPage{shelf: s, Shown: s.Versions[i], RollsBackTo: v.host.Learned.Rollback(v.tenant, s.History).Number}
	if s.Active != nil && s.Active != page.Shown {
		page.Base = s.Active.Revision
	} else if i+1 < len(s.Versions) {
		page.Base = s.Versions[i+1].Revision
	}
	page.Diff = diff(cmp.Or(page.Base, page.Shown.Revision).Source, page.Shown.Source)
	page.Activatable = s.Written == nil && slices.Contains([]string{pb.Simulated, pb.Retired, pb.Suspended}, page.Shown.State())
	if page.Verdict = v.host.Learned.Verdict(v.tenant.Name, page.Shown.Revision); page.Verdict != nil {
		page.Trials, err = v.moments(&pb.AuditQuery{Kind: string(event.SkillTried), Skill: compiled.LearnedName(s.Intent), SkillVersion: page.Shown.SkillVersion})
		if err != nil {
			return err
		}
		page.Trials = page.Trials[max(0, len(page.Trials)-limit.Samples):]
	}
	return v.show("skills", "skill", words(s.Intent), page)
}

func (v *visit) activate() error {
	rollback, err := v.choice("order", "rollback", "activate")
	if err != nil {
		return err
	}
	s, err := v.shelf(v.r.PathValue("intent"))
	if err != nil {
		return err
	}
	if v.field("generation") != strconv.FormatUint(s.History.Generation, 10) {
		return errors.New("the skill has changed since you were shown it; look at it again")
	}
	number, _ := strconv.ParseUint(v.field("version"), 10, 32) // nonsense is 0, which the planner refuses
	order := s.History.Activation(s.History.Revision(uint32(number)))
	if rollback {
		order = v.host.Learned.Rollback(v.tenant, s.History)
	}
	history, err := ask[*pb.SkillHistory](v, bus.Activations, order)
	if err != nil {
		return err
	}
	if active := history.In(pb.Active); active != nil {
		return v.conclude(fmt.Sprintf("skills/%s?version=%d", s.Intent, active.Number), notice{Text: fmt.Sprintf("Version %d is active.", active.Number)})
	}
	return v.conclude("skills/"+s.Intent, notice{Text: "No version is active, so these tickets go to people."})
}

// A diffLine's Change is "added", "removed" or empty.
type diffLine struct{ Change, Text string }

// diff keeps every line, since a skill is short and all of it is to be judged.
func diff(before, after string) (lines []diffLine) {
	add := func(change, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, diffLine{change, strings.TrimSuffix(line, "\n")})
		}
	}
	done := 0
	for _, edit := range udiff.Lines(before, after) {
		add("", before[done:edit.Start])
		add("removed", before[edit.Start:edit.End])
		add("added", edit.New)
		done = edit.End
	}
	add("", before[done:])
	return lines
}
