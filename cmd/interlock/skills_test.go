package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/learned"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestSkillsCommandsRefuseAHistoryOfALaterFormat(t *testing.T) {
	folder := foldertest.Shop(t, nil)
	bustest.Start(t, folder.Settings, seal.Planner)
	skills, err := learned.Open(t.Context(), folder, bustest.Join(t, folder.Settings, seal.Planner))
	if err != nil {
		t.Fatal(err)
	}
	_, err = skills.Change(t.Context(), "acme", "thanks", func(history *pb.SkillHistory) (bool, error) {
		history.Format = learned.Format + 1
		history.Revisions = []*pb.Revision{{Number: 1, Source: "name: first"}, {Number: 2, Source: "name: second"}}
		return true, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	_, refusal := skills.History(t.Context(), "acme", "thanks")
	if refusal == nil {
		t.Fatal("a history of a later format was accepted")
	}

	for name, action := range map[string]skillsAction{"show": skillsClient.show, "export": skillsClient.export} {
		var out strings.Builder
		client := skillsClient{printer: printer{out: &out}, tenant: folder.Tenants["acme"], skills: skills}
		err := action(client, t.Context(), []string{"thanks", "1"})
		if out.Len() > 0 || !strings.Contains(fmt.Sprint(err), refusal.Error()) {
			t.Errorf("%s printed %q and returned %v, want only the error %q", name, &out, err, refusal)
		}
	}
}
