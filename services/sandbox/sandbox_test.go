package sandbox

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/ops/servicetest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestSandbox(t *testing.T) {
	c := foldertest.Shop(t, nil)
	acme := c.Tenants[servicetest.Tenant]
	acme.ShadowNote = true
	system := servicetest.Start(t, c, seal.Sandbox, Run)
	permitFor := func(t *testing.T, intent, order string) *pb.Permit {
		request := system.Request(t, intent, order)
		if _, err := acme.ChooseSkill(request.Header, request.State); err != nil {
			t.Fatal(err)
		}
		return &pb.Permit{Header: request.Header, State: request.State, PolicyVersion: acme.Policy.Version}
	}
	ending := func(t *testing.T, signer string, permit *pb.Permit) *pb.Outcome {
		system.Send(t, signer, permit)
		return servicetest.Next[*pb.Result](t, system, bus.Results).Message().Outcome
	}

	t.Run("predicts a refund, passes on risk's permit, and changes nothing", func(t *testing.T) {
		permit := permitFor(t, "duplicate_charge", "1002")
		system.Send(t, seal.Risk, permit)
		plan := servicetest.Next[*pb.Plan](t, system, bus.Execute).Message()
		refund := plan.Simulation.Effects[0]
		if refund.Tool != "refund_payment" || refund.Risk != "high" || refund.Args.AsMap()["amount"] != "USD 49.90" {
			t.Errorf("got the effects %v", plan.Simulation.Effects)
		}
		passedOn, err := seal.Open[*pb.Permit](system.As(t, seal.Executor).Keys, plan.Permit)
		if err != nil || !proto.Equal(passedOn.Message(), permit) {
			t.Errorf("got the permit %v, with the error %v", passedOn.Message(), err)
		}
		if status := foldertest.Query(t, c, "SELECT status FROM payments WHERE tenant_id = 'acme' AND id = 'p3'"); status != "captured" {
			t.Errorf("the payment is now %s", status)
		}
		if events := system.Events(t, t.Name()); events[0] != string(event.Read) || events[len(events)-1] != string(event.Simulated) {
			t.Errorf("got the events %v", events)
		}
	})

	t.Run("ends a ticket in shadow mode with a draft", func(t *testing.T) {
		permit := permitFor(t, "duplicate_charge", "1002")
		permit.Header.Mode = pb.Mode_MODE_SHADOW
		got := ending(t, seal.Risk, permit)
		if got.Status != outcome.Simulated || got.Reply != "" || got.Draft.GetStatus() != outcome.AwaitingApproval {
			t.Errorf("got %v", got)
		}
		if !strings.Contains(got.Note, "It would call refund_payment (high)") {
			t.Errorf("got the note %q", got.Note)
		}
	})

	for name, c := range map[string]struct {
		signer string
		change func(*pb.Permit)
		want   outcome.Reason
	}{
		"for an unknown customer":          {seal.Risk, func(p *pb.Permit) { p.Header.Requester.Email = "new@example.com" }, outcome.UnknownCustomer},
		"for another version of the skill": {seal.Risk, func(p *pb.Permit) { p.Header.SkillVersion = "old" }, outcome.ConfigChanged},
		"under another policy":             {seal.Risk, func(p *pb.Permit) { p.PolicyVersion = "old" }, outcome.ConfigChanged},
		"that risk didn't permit":          {seal.Extractor, func(*pb.Permit) {}, outcome.Unauthentic},
	} {
		t.Run("makes no plan "+name, func(t *testing.T) {
			permit := permitFor(t, "duplicate_charge", "1002")
			c.change(permit)
			if got := ending(t, c.signer, permit); got.Status != outcome.Escalated || got.Reason != string(c.want) {
				t.Errorf("got %v, want it escalated as %s", got, c.want)
			}
		})
	}

	t.Run("finds a customer for an erasure that ops ask for, and for nobody else", func(t *testing.T) {
		query := &pb.CustomerQuery{Tenant: servicetest.Tenant, Field: "email", Value: "ana@example.com"}
		match, err := bus.Ask[*pb.CustomerMatch](t.Context(), system.As(t, seal.Ops), bus.Customers, query)
		if err != nil || !slices.Equal(match.Customers, []string{"c1"}) {
			t.Errorf("got %v, with the error %v", match, err)
		}
		if _, err := bus.Ask[*pb.CustomerMatch](t.Context(), system.As(t, seal.Extractor), bus.Customers, query); err == nil || bus.Unanswered(err) {
			t.Errorf("the extractor got the error %v, want it refused", err)
		}
	})
}
