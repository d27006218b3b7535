package executor

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// leave_wish needs no consent, and cancel_order does.
const wishThenCancel = `
  - { id: order, tool: get_order, args: { order_id: slots.order_id } }
  - confirm: { en: "Cancel order {{ order.id }}?", pt: "Cancelar o pedido {{ order.id }}?" }
  - { id: wish, tool: leave_wish, args: { wish: order.id } }
  - { id: cancelled, tool: cancel_order, args: { order_id: order.id } }
  - { tool: send_ticket_reply, reply: { en: Done., pt: Feito. } }
`

func TestAMessageAfterAHarmlessWriteStopsTheNextChange(t *testing.T) {
	const approvedCustomer = 2
	policy := `rules: { watched: { tool: cancel_order, when: "args.order_id == '` + orderOf(approvedCustomer) + `'", risk: high } }`
	var laterMessages atomic.Pointer[func(*pb.Header) []*pb.FollowUp]
	p := startPipeline(t, foldertest.Files{"tenants/acme/policy.yaml": policy}, func(h *pb.Header) []*pb.FollowUp {
		return (*laterMessages.Load())(h)
	})
	p.office.populate(t, 0)
	tenant := p.acmeWith(t, wishThenCancel)

	// run has the customer write as soon as the wish is stored, and returns the ticket's outcome and the order's status.
	run := func(t *testing.T, customer int, customerWrites func(*pb.Header) []*pb.FollowUp) (*pb.Outcome, string) {
		afterWish := func(h *pb.Header) []*pb.FollowUp {
			var wished bool
			if err := p.office.db.QueryRow(`SELECT count(*) > 0 FROM wishes WHERE wish = ?`, orderOf(customer)).Scan(&wished); err != nil {
				t.Error(err)
			}
			if !wished {
				return nil
			}
			return customerWrites(h)
		}
		laterMessages.Store(&afterWish)

		job := p.deliver(t, tenant, p.addPlan(t, tenant, t.Name(), customer, t.Name()))
		if customer == approvedCustomer {
			_, err := p.decide(t.Context(), signed(t, p, boss, &pb.Decision{Approval: job.Approval, Approved: true}))
			check(t, err)
			job, err = p.ledger.Job(t.Context(), keyOf(job))
			check(t, err)
			job = p.deliver(t, tenant, job)
		}
		var status string
		check(t, p.office.db.QueryRow(`SELECT status FROM orders WHERE tenant_id = 'acme' AND id = ?`, orderOf(customer)).Scan(&status))
		return job.Outcome, status
	}
	wantStop := func(t *testing.T, o *pb.Outcome, orderStatus string) {
		t.Helper()
		onlyWished := len(o.GetEffects()) == 1 && o.Effects[0].Tool == "leave_wish"
		saysWhy := strings.Contains(o.GetDetail(), "the customer wrote again before cancel_order could run")
		if orderStatus != "processing" || o.GetReason() != string(outcome.PartlyDone) || !onlyWished || !saysWhy {
			t.Errorf("the order is %s, and the outcome is %v", orderStatus, o)
		}
	}

	t.Run("thanks stop nothing", func(t *testing.T) {
		o, status := run(t, 0, func(*pb.Header) []*pb.FollowUp {
			return []*pb.FollowUp{{TicketId: "later", Bearing: pb.Bearing_BEARING_NONE}}
		})
		if status != "cancelled" || o.GetStatus() != outcome.Resolved {
			t.Errorf("the order is %s, and the outcome is %v", status, o)
		}
	})
	t.Run("any other message", func(t *testing.T) {
		o, status := run(t, 1, func(*pb.Header) []*pb.FollowUp { return []*pb.FollowUp{{TicketId: "later"}} })
		wantStop(t, o, status)
	})
	t.Run("a remark that only the ledger has", func(t *testing.T) {
		o, status := run(t, approvedCustomer, func(h *pb.Header) []*pb.FollowUp {
			if _, err := p.ledger.AddRemark(t.Context(), &pb.Remark{Header: h, TicketId: "later", UntrustedInput: "wait"}); err != nil {
				t.Error(err)
			}
			return nil
		})
		wantStop(t, o, status)
	})
}
