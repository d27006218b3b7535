package plansim_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func permit(t *compiled.Tenant, name, intent, order string) *pb.Permit {
	s, now := t.Active[intent], timestamppb.Now()
	return &pb.Permit{
		PolicyVersion: t.Policy.Version,
		Header: &pb.Header{
			Tenant: t.Name, Intent: intent, Skill: s.Name, SkillVersion: s.Version,
			Requester: &pb.Requester{Email: name + "@example.com", Verified: "email"},
		},
		State: &pb.State{
			Locale: t.Locales[0].String(), Arrival: &pb.Arrival{ReceivedAt: now, CreatedAt: now, Position: 1},
			UntrustedSlots: map[string]*pb.SlotValues{"order_id": {Values: strings.Fields(order)}},
		},
	}
}

// simulate returns the status or the reason to stop, then the effects, then the reply.
func simulate(t *testing.T, c *compiled.Folder, readers connections.ReadOnly, p *pb.Permit) string {
	t.Helper()
	r, err := plansim.Run(t.Context(), &c.Tenants[p.Header.Tenant].Rulebook, p, readers.Call)
	if stop, ok := outcome.AsStop(err); ok {
		return fmt.Sprint(stop.Reason, " ", stop.Team)
	} else if err != nil {
		t.Fatal(err)
	}
	summary := r.Status() + " "
	for _, e := range plansim.Public(r.Simulation.Effects) {
		summary += fmt.Sprint(e.Tool, " ", e.Args.AsMap(), " ")
	}
	return summary + r.Ending.Reply
}

func TestTheShopsSkills(t *testing.T) {
	c := foldertest.Shop(t, nil)
	readers, err := connections.OpenAllReadOnly(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	defer readers.Close()
	before, _ := os.ReadFile(c.Path("data/shop.db"))
	for _, tk := range []struct{ tenant, name, intent, order, starts, holds string }{
		{"acme", "ana", "order_not_received", "1001", "resolved", "TRK-ACME-1"},
		{"loja", "ana", "order_not_received", "1001", "resolved", "rastreio é TRK-LOJA-1"},
		{"acme", "bob", "order_not_received", "", "resolved", "TRK-ACME-2"},
		{"acme", "ana", "order_not_received", "", "needs_info", "1. 1003: Notebook set"},
		{"acme", "ana", "order_not_received", "2001", "needs_info", "can't find that order"},
		{"acme", "ana", "order_not_received", "1003", "resolved", "not shipped yet"},
		{"acme", "ana", "order_not_received", "1002", "resolved", "was delivered"},
		{"acme", "carla", "order_not_received", "3001", "escalated", "team:logistics"},
		{"acme", "davi", "order_not_received", "2001", "unknown_customer", ""},
		{"acme", "ana", "duplicate_charge", "1002", "awaiting_approval refund_payment", "amount:USD 49.90 payment_id:p3"},
		{"acme", "ana", "duplicate_charge", "1001", "requirement_not_met billing", ""},
		{"acme", "carla", "duplicate_charge", "3002", "resolved send_ticket_reply", "was declined"},
		{"acme", "carla", "duplicate_charge", "3003", "resolved send_ticket_reply", "instalments"},
		{"acme", "ana", "cancel_order", "1003", "awaiting_approval cancel_order", "cancelled order 1003"},
		{"acme", "ana", "cancel_order", "1001", "resolved send_ticket_reply", "already shipped"},
		{"acme", "bob", "cancel_order", "", "needs_info", "Which order"},
		{"loja", "ana", "refund_pending", "", "resolved", "R$ 120,00"},
		{"acme", "ana", "refund_pending", "", "requirement_not_met", ""},
		{"loja", "ana", "order_cancelled", "1002", "resolved", "esgotou"},
		{"acme", "carla", "payment_failed", "3004", "resolved", "$75.00"},
		{"acme", "ana", "item_missing", "1002", "escalated add_ticket_note", "team:warehouse"},
		{"acme", "ana", "return_or_defect", "1002", "escalated", "within our 30 days"},
		{"acme", "carla", "return_or_defect", "3002", "requirement_not_met returns", ""},
	} {
		got := simulate(t, c, readers, permit(c.Tenants[tk.tenant], tk.name, tk.intent, tk.order))
		if !strings.HasPrefix(got, tk.starts) || !strings.Contains(got, tk.holds) {
			t.Errorf("%v: got %q", tk, got)
		}
	}
	if after, err := os.ReadFile(c.Path("data/shop.db")); err != nil || !bytes.Equal(before, after) {
		t.Errorf("simulation changed the database (%v)", err)
	}
}

func TestSimulationGatesAgain(t *testing.T) {
	c := foldertest.Shop(t, foldertest.Files{"tenants/loja/policy.yaml": "rules: { never: { tool: send_ticket_reply, risk: critical } }"})
	readers, err := connections.OpenAllReadOnly(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	defer readers.Close()
	for want, change := range map[string]func(*pb.Permit){
		"config_changed (skill)":  func(p *pb.Permit) { p.Header.SkillVersion = "old" },
		"config_changed (policy)": func(p *pb.Permit) { p.PolicyVersion = "old" },
		"unverified":              func(p *pb.Permit) { p.Header.Requester.Verified = "" },
		"unknown_customer":        func(p *pb.Permit) { p.Header.Requester.Phone, p.Header.Requester.Verified = "555", "phone" },
		"needs_info (as Bob)":     func(p *pb.Permit) { p.Header.Requester.Id, p.Header.Requester.Verified = "c2", "id" },
		"hand_over_rule":          func(p *pb.Permit) { p.State.Mentions = []string{"legal_threat"} },
		"critical_risk": func(p *pb.Permit) {
			p.Header, p.PolicyVersion = permit(c.Tenants["loja"], "ana", "thanks", "").Header, c.Tenants["loja"].Policy.Version
		},
	} {
		p := permit(c.Tenants["acme"], "ana", "order_not_received", "1001")
		change(p)
		if got := simulate(t, c, readers, p); !strings.HasPrefix(got, strings.Fields(want)[0]) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}
