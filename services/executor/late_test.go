package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

const giftTool = `
name: send_gift
unasked: true
risk: medium
scope: customer
params: { order_id: string }
once: [order_id]
simulate: get_order
http: { path: /gifts, json: { order: ":order_id" } }
responses: { done: [{ http: 200 }], pending: [{ http: 202 }], failed: [{ http: 400 }] }
`

const giftThenWish = `
  - { id: order, tool: get_order, args: { order_id: slots.order_id } }
  - { id: gift, tool: send_gift, args: { order_id: order.id } }
  - { id: wish, tool: leave_wish, args: { wish: order.id } }
  - { tool: send_ticket_reply, reply: { en: Sent., pt: Enviado. } }
`

// A giftShop is a pipeline with an API whose every call waits until the test answers it.
type giftShop struct {
	*pipeline
	tenant *compiled.Tenant
	// calls gets, for each call, the channel that takes its HTTP status.
	calls chan chan int
}

func startGiftShop(t *testing.T) *giftShop {
	g := &giftShop{calls: make(chan chan int)}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		status := make(chan int)
		select {
		case g.calls <- status:
		case <-t.Context().Done():
			return
		}
		select {
		case code := <-status:
			w.WriteHeader(code)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(api.Close)
	acme, err := fs.ReadFile(examples.Shop(), "tenants/acme/tenant.yaml")
	check(t, err)
	g.pipeline = startPipeline(t, foldertest.Files{
		"tenants/acme/tenant.yaml":      fmt.Sprintf("%s\napis: { gifts: { url: %q, dedicated: true } }\n", acme, api.URL),
		"tenants/acme/tools/gifts.yaml": giftTool,
	}, nil)
	g.tenant = g.acmeWith(t, giftThenWish)
	return g
}

// start advances a job until it calls the API or stops. If it calls, status is not nil, and done gets the job's error after the answer.
func (g *giftShop) start(t *testing.T, job *pb.Job) (status chan int, done chan error) {
	done = make(chan error, 1)
	for {
		check(t, g.host.Halt.Wait(t.Context(), g.tenant.Name))
		go func() {
			_, err := g.advance(t.Context(), g.tenant, job)
			done <- err
		}()
		select {
		case status = <-g.calls:
			return status, done
		case err := <-done:
			if !errors.Is(err, halt.ErrHalted) { // a busy machine can keep the halt from being confirmed
				check(t, err)
				return nil, done
			}
		}
	}
}

// settleEarly settles a write as a supervisor could if the clock of their executor were ahead, so that the lease seems to be over.
func (g *giftShop) settleEarly(t *testing.T, job *pb.Job, happened bool) {
	job.Writes[0].LeaseUntil = timestamppb.New(time.Now().Add(-time.Second))
	data, err := proto.Marshal(job)
	check(t, err)
	db := sqldb.OpenSQLite(g.host.Config.Path(ledgerFile), sqldb.ReadWrite)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE interlock_jobs SET job = $1 WHERE ticket = $2`, data, keyOf(job).Ticket)
	check(t, err)
	_, err = g.settle(t.Context(), signed(t, g.pipeline, boss, &pb.Settlement{Id: ledger.DescribeUnsettled(job).Id, Happened: happened}))
	check(t, err)
}

// summarise shows of each event its kind, and whatever marks it as late.
func summarise(events []*pb.Event) string {
	var words []string
	for _, e := range events {
		words = append(words, e.Kind)
		for _, fact := range []string{"late", "contradicts", "job"} {
			if value := e.Facts[fact]; value != "" {
				words = append(words, fact+"="+value)
			}
		}
		if e.Incident {
			words = append(words, "incident")
		}
		if e.Requester == "" && e.Customer == "" && e.Personal == nil {
			words = append(words, "anonymous")
		}
	}
	return strings.Join(words, " ")
}

func TestAResultAfterTheJobHasEndedIsRecorded(t *testing.T) {
	g := startGiftShop(t)
	for round := range 4 {
		g.office.populate(t, round)
	}
	for customer, c := range []struct {
		name string
		// settled is the supervisor's finding before the answer, if any: done or failed.
		settled string
		erased  bool
		answer  int

		events           string
		listed, keyFreed bool
	}{
		{name: "done", answer: 200, events: "effect_done late=true"},
		{name: "refused", answer: 400, events: "effect_failed late=true", keyFreed: true},
		{name: "not applied", answer: 429, events: "effect_failed late=true", keyFreed: true},
		{name: "pending", answer: 202, events: "effect_pending late=true", listed: true},
		{name: "unknown", answer: 500, listed: true},
		{name: "done as settled", settled: "done", answer: 200, events: "effect_done late=true"},
		{name: "done but settled as failed", settled: "failed", answer: 200, events: "effect_done late=true contradicts=settlement incident"},
		{name: "refused but settled as done", settled: "done", answer: 400, events: "effect_failed late=true contradicts=settlement incident"},
		{name: "pending but settled as failed", settled: "failed", answer: 202, events: "effect_pending late=true contradicts=settlement incident"},
		{name: "unknown and erased", settled: "done", erased: true, answer: 500},
		{name: "done but erased", settled: "failed", erased: true, answer: 200, events: "effect_done late=true job=erased incident anonymous"},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx := t.Context()
			job := g.addPlan(t, g.tenant, c.name, customer, "")
			status, done := g.start(t, job)

			// Another replica gives up on the job while this one waits for the API.
			ended, err := g.ledger.Abort(ctx, keyOf(job), &outcome.Stop{Reason: outcome.KeptFailing})
			check(t, err)
			if c.settled != "" {
				g.settleEarly(t, ended, c.settled == "done")
			}
			if c.erased {
				_, err := g.ledger.Erase(ctx, "acme", []string{c.name})
				check(t, err)
			}
			anyAttempt := ledger.Key{Tenant: "acme", Ticket: c.name}
			before, err := g.ledger.Job(ctx, anyAttempt)
			check(t, err)
			g.newEvents(t)

			status <- c.answer
			var wantErr error
			if c.erased {
				wantErr = ledger.ErrOtherAttempt
			}
			if err := <-done; !errors.Is(err, wantErr) {
				t.Errorf("the slow replica got the error %v, want %v", err, wantErr)
			}

			if got := summarise(g.newEvents(t)); got != c.events {
				t.Errorf("the log got %q, want %q", got, c.events)
			}
			after, err := g.ledger.Job(ctx, anyAttempt)
			check(t, err)
			if !proto.Equal(after.Outcome, before.Outcome) || len(after.Writes) != len(before.Writes) {
				t.Errorf("the ended job went on: %v", after)
			}
			page, err := g.listUnsettled(ctx, signed(t, g.pipeline, boss, &pb.UnsettledQuery{}))
			check(t, err)
			if listed := slices.ContainsFunc(page.Writes, func(u *pb.Unsettled) bool { return u.TicketId == c.name }); listed != c.listed {
				t.Errorf("listed as unsettled: %t, want %t", listed, c.listed)
			}

			status, done = g.start(t, g.addPlan(t, g.tenant, c.name+" again", customer, ""))
			if called := status != nil; called != c.keyFreed {
				t.Errorf("a second ticket for the order called the API: %t, want %t", called, c.keyFreed)
			}
			if status != nil {
				status <- http.StatusBadRequest
				check(t, <-done)
			}
		})
	}
}

func TestTwoLateAnswersToOneWriteAreLoggedOnce(t *testing.T) {
	g := startGiftShop(t)
	g.office.populate(t, 0)
	g.tenant.Tools["send_gift"].RepeatWithin = time.Hour
	job := g.addPlan(t, g.tenant, "1", 0, "")
	firstStatus, firstDone := g.start(t, job)
	frozen, err := g.ledger.Job(t.Context(), keyOf(job))
	check(t, err)
	secondStatus, secondDone := g.start(t, frozen)
	_, err = g.ledger.Abort(t.Context(), keyOf(job), &outcome.Stop{Reason: outcome.KeptFailing})
	check(t, err)
	g.newEvents(t)

	firstStatus <- http.StatusOK
	check(t, <-firstDone)
	secondStatus <- http.StatusOK
	check(t, <-secondDone)
	if got, want := summarise(g.newEvents(t)), "effect_done late=true"; got != want {
		t.Errorf("the log got %q, want %q", got, want)
	}
}

func TestALateSuccessStopsTheTicketThatFrozeWithItsOnceKey(t *testing.T) {
	g := startGiftShop(t)
	g.office.populate(t, 0)
	first := g.addPlan(t, g.tenant, "1", 0, "")
	status, done := g.start(t, first)
	ended, err := g.ledger.Abort(t.Context(), keyOf(first), &outcome.Stop{Reason: outcome.KeptFailing})
	check(t, err)
	g.settleEarly(t, ended, false)
	second := g.retryIfHalted(t, g.tenant, g.addPlan(t, g.tenant, "2", 0, ""), g.freezeOrPark)
	status <- http.StatusOK
	check(t, <-done)

	if status, _ := g.start(t, second); status != nil {
		t.Fatal("the second ticket sent the gift again")
	}
	second, err = g.ledger.Job(t.Context(), keyOf(second))
	check(t, err)
	if got := second.Outcome.GetReason(); got != string(outcome.AlreadyDone) {
		t.Errorf("the second ticket ended as %q", got)
	}
}

func TestAJobThatIsErasedWhileItIsHandledReportsNothing(t *testing.T) {
	g := startGiftShop(t)
	g.office.populate(t, 0)
	job := g.addPlan(t, g.tenant, "1", 0, "")
	_, err := g.ledger.Abort(t.Context(), keyOf(job), &outcome.Stop{Reason: outcome.KeptFailing})
	check(t, err)
	_, err = g.ledger.Erase(t.Context(), "acme", []string{"1"})
	check(t, err)

	findAsItWas := func(context.Context, *stage.Delivery[*pb.Wake]) (*pb.Job, error) { return job, nil }
	handler := jobHandler[*pb.Wake]{executor: g.executor, findJob: findAsItWas}
	if result, err := handler.handle(t.Context(), &stage.Delivery[*pb.Wake]{Header: job.Permit.Header}); result != nil || err != nil {
		t.Errorf("got the result %v and the error %v", result, err)
	}
}

func TestALateResultsAuditIsRetriedWithoutACustomerWhoWasErasedMeanwhile(t *testing.T) {
	g := startGiftShop(t)
	g.office.populate(t, 0)
	job := g.retryIfHalted(t, g.tenant, g.addPlan(t, g.tenant, "1", 0, ""), g.freezeOrPark)
	_, err := g.ledger.Abort(t.Context(), keyOf(job), &outcome.Stop{Reason: outcome.KeptFailing})
	check(t, err)
	_, err = g.ledger.Erase(t.Context(), "acme", []string{"1"})
	check(t, err)
	g.newEvents(t)

	// Text that can't be encoded makes the first try fail, as an outage of the bus would.
	foundBeforeErasure := &ledger.LateResult{Result: &pb.WriteResult{Failure: "\xff"}}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	x := &execution{executor: g.executor, tenant: g.tenant, job: job}
	check(t, x.auditLate(ctx, job.Frozen.Effects[0])(foundBeforeErasure))
	if got, want := summarise(g.newEvents(t)), "effect_failed late=true anonymous"; got != want {
		t.Errorf("the log got %q, want %q", got, want)
	}
}
