package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/learned"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (s skillsClient) show(ctx context.Context, args []string) error {
	history, revision, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	if revision == nil {
		return noneLearnedError(history)
	}
	return s.printRevision(history, revision)
}

func noneLearnedError(history *pb.SkillHistory) error {
	return fmt.Errorf("no skill has been learned for %s: %s", history.GetIntent(), learned.WhyNoSkill(history))
}

// printRevision prints a revision in full: its summary, what the model was given, each change of state, and its source.
func (s skillsClient) printRevision(history *pb.SkillHistory, revision *pb.Revision) error {
	result, text := s.summarize(history, revision)
	result["source"] = revision.Source
	result["changes"] = protoJSONList(revision.Changes)
	result["model"] = revision.Model
	result["documents"] = revision.Documents

	text += field("asked for", revision.Description)
	for path := range yamlfile.Sorted(revision.Documents) {
		text += field("read", path)
	}
	for _, change := range revision.Changes {
		text += field(change.State, describeTime(change.At)+"  "+strings.TrimSpace(change.By+"  "+change.Why))
	}
	if s.skills.Verdict(history.Tenant, revision) != nil {
		text += field("trials", "interlock audit search --json --kind skill_tried --skill-version "+revision.SkillVersion)
	}
	return s.print(result, "%s\n\n%s", text, strings.TrimSpace(revision.Source))
}
