package risk

import (
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/ops/servicetest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestRisk(t *testing.T) {
	c := foldertest.Shop(t, nil)
	acme := c.Tenants[servicetest.Tenant]
	shadowed := acme.Active["cancel_order"]
	acme.ShadowSkills = []string{shadowed.Name}
	system := servicetest.Start(t, c, seal.Risk, Run)
	permit := func(t *testing.T, request *pb.Request) *pb.Permit {
		system.Send(t, seal.Extractor, request)
		return servicetest.Next[*pb.Permit](t, system, bus.Sandbox).Message()
	}

	t.Run("permits the intent's skill, whichever the extractor named, and audits that first", func(t *testing.T) {
		request := system.Request(t, "order_not_received", "1001")
		request.Header.Skill = acme.Active["duplicate_charge"].Name
		got, want := permit(t, request), acme.Active["order_not_received"]
		if got.Header.Skill != want.Name || got.Header.SkillVersion != want.Version || got.PolicyVersion != acme.Policy.Version {
			t.Errorf("got %v, want a permit for %s", got, want.Name)
		}
		if events := system.Events(t, t.Name()); !slices.Equal(events, []string{string(event.Permitted)}) {
			t.Errorf("got the events %v", events)
		}
	})

	t.Run("asks an unverified requester to sign in", func(t *testing.T) {
		request := system.Request(t, "duplicate_charge", "1002")
		request.Header.Requester.Verified = ""
		if got := permit(t, request).Header.Skill; got != acme.Unverified.Name {
			t.Errorf("got a permit for %s", got)
		}
	})

	t.Run("permits only a simulation of a skill in shadow mode", func(t *testing.T) {
		if got := permit(t, system.Request(t, "cancel_order", "1003")).Header; got.Skill != shadowed.Name || got.Mode != pb.Mode_MODE_SHADOW {
			t.Errorf("got %v", got)
		}
	})

	for name, c := range map[string]struct {
		signer string
		change func(*pb.Request)
		want   outcome.Reason
	}{
		"a doubtful intent":                        {seal.Extractor, func(r *pb.Request) { r.State.Doubt = "low_confidence" }, outcome.UnclearIntent},
		"an intent with no skill":                  {seal.Extractor, func(r *pb.Request) { r.Header.Intent = "astrology" }, outcome.NoSkill},
		"a foreign language":                       {seal.Extractor, func(r *pb.Request) { r.State.Locale = "" }, outcome.NoLanguage},
		"a request that the extractor didn't sign": {seal.Sandbox, func(*pb.Request) {}, outcome.Unauthentic},
	} {
		t.Run("sends to a person "+name, func(t *testing.T) {
			request := system.Request(t, "order_not_received", "1001")
			c.change(request)
			system.Send(t, c.signer, request)
			got := servicetest.Next[*pb.Result](t, system, bus.Results).Message()
			if got.Outcome.Status != outcome.Escalated || got.Outcome.Reason != string(c.want) || got.Header.Skill != "" {
				t.Errorf("got %v, want it escalated as %s", got, c.want)
			}
			if slices.Contains(system.Events(t, t.Name()), string(event.Permitted)) {
				t.Error("it was permitted too")
			}
		})
	}
}
