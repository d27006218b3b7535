package main

import (
	"context"

	"github.com/interlock/interlock/internal/base/yamlfile"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (s skillsClient) list(ctx context.Context, _ []string) error {
	for intent := range yamlfile.Sorted(s.tenant.Intents) {
		history, err := s.skills.History(ctx, s.tenant.Name, intent)
		if err != nil {
			return err
		}
		if err := s.printWrittenSkill(intent); err != nil {
			return err
		}
		for _, revision := range history.Revisions {
			if err := s.printSummary(history, revision); err != nil {
				return err
			}
		}
	}
	return nil
}

// printWrittenSkill prints the skill that the operator's folder has for an intent, if it has one.
func (s skillsClient) printWrittenSkill(intent string) error {
	written := s.tenant.Active[intent]
	if written == nil {
		return nil
	}
	result := object{
		"tenant":        s.tenant.Name,
		"intent":        intent,
		"name":          written.Name,
		"learned":       false,
		"state":         pb.Active,
		"risk":          written.Risk().String(),
		"skill_version": written.Version,
	}
	return s.print(result, "%-24s written    %-10s %-7s %s", intent, pb.Active, written.Risk(), written.Name)
}
