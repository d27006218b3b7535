package executor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

// A pipeline makes risk's and the sandbox's decisions by direct calls, and gives the plan to a real executor.
type pipeline struct {
	*executor
	office  *office
	signers map[string]*seal.Signer
	// auditor may read the audit stream.
	auditor *bus.Client
}

// The outsider has a supervisor's key, but none of these tenants.
var boss, outsider = seal.User("admin"), seal.User("outsider")

// startPipeline adds files to the shop. If laterMessages is set, it gives what ingest says of a ticket's conversation at each claim.
func startPipeline(t *testing.T, files foldertest.Files, laterMessages func(*pb.Header) []*pb.FollowUp) *pipeline {
	ctx := t.Context()
	p := &pipeline{office: openOffice(t, files)}
	c := p.office.config
	c.Bus.Listen = "127.0.0.1:0"
	c.Bus.Sync = "interval"
	p.signers, _ = sealtest.Keys(t, c.Dir, seal.Executor, seal.Ingest, seal.Audit, boss, outsider)
	embedded, err := busserver.Start(c.Settings, slog.Default())
	check(t, err)
	t.Cleanup(embedded.Stop)
	join := func(name string) *bus.Client {
		client, err := bus.Join(c.BusOptions(), name)
		check(t, err)
		t.Cleanup(client.Close)
		return client
	}
	host := &hosting.Host{Instance: &service.Instance{Client: join(seal.Executor), Halt: halt.NewWatch()}, Config: c}
	check(t, bus.Declare(ctx, c.BusOptions()))
	check(t, host.Halt.Start(ctx, host.Client, func() {}))
	// Ingest grants the claim of every ticket that no other stage has ended, and here none does. No yes here is forged.
	ingest := join(seal.Ingest)
	check(t, bus.Answer(ctx, ingest, bus.Claims, func(_ context.Context, claim seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
		c := claim.Message()
		consent := &pb.Consent{Confirmation: c.State.Confirmed, AskedIn: c.Header.TicketId}
		answer := &pb.ClaimAnswer{Header: c.Header, Granted: true, Consent: consent}
		if laterMessages != nil {
			answer.FollowUps = laterMessages(c.Header)
		}
		return answer, nil
	}))
	check(t, ingest.NATS.Flush())
	p.auditor = join(seal.Audit)

	jobs, err := openLedger(ctx, c.Settings)
	check(t, err)
	t.Cleanup(func() { jobs.Close() })
	readers, err := connections.OpenAllReadOnly(ctx, c)
	check(t, err)
	t.Cleanup(readers.Close)
	writer, err := writing.Open(c)
	check(t, err)
	t.Cleanup(writer.Close)
	p.executor = &executor{host: host, ledger: jobs, readOnly: readers.Call, writer: writer}
	return p
}

// run returns a ticket's last outcome. The customer says yes to most questions, and the supervisor approves most plans, unread.
func (p *pipeline) run(t *testing.T, tenant *compiled.Tenant, request *pb.Request, w *witness, supervisor *rand.Rand) *pb.Outcome {
	ctx := t.Context()
	h := request.Header
	h.Mode = pb.Mode_MODE_LIVE
	permit := &pb.Permit{Header: h, State: request.State, PolicyVersion: tenant.Policy.Version}
	var r plansim.Result
	_, err := tenant.ChooseSkill(h, request.State)
	if err == nil {
		r, err = plansim.Run(ctx, &tenant.Rulebook, permit, p.readOnly)
	}
	if yes := r.Ending.GetQuestion().GetConfirmation(); yes != "" && supervisor.IntN(10) > 0 {
		w.confirm(r.Ending)
		request.State.Confirmed = yes
		r, err = plansim.Run(ctx, &tenant.Rulebook, permit, p.readOnly)
	}
	if stop, ok := outcome.AsStop(err); ok {
		return stop.Outcome(outcome.Escalated)
	}
	check(t, err)
	// For a plan that only answers, the executor repeats the simulation, at several times the cost. A sample of those will do.
	onlyAnswers := !slices.ContainsFunc(r.Simulation.Effects, func(e *pb.Effect) bool { return !tenant.Tools[e.Tool].Builtin() })
	if onlyAnswers && supervisor.IntN(20) > 0 {
		return r.Ending
	}
	w.nothingChanged("the simulation")
	w.tally["cases that reach the executor"]++

	job, err := p.ledger.Add(ctx, &pb.Job{Permit: permit, Simulation: r.Simulation})
	check(t, err)
	added := job
	job = p.deliver(t, tenant, job)
	if job.Outcome == nil {
		w.nothingChanged("a plan that waits")
		job = p.deliver(t, tenant, p.review(t, job, w, supervisor))
	}
	if supervisor.IntN(10) == 0 { // a slow replica, which still holds the job as it was
		p.deliver(t, tenant, added)
	}
	if job.Outcome == nil {
		return outcome.New(outcome.AwaitingApproval, outcome.NeedsApproval)
	}
	return job.Outcome
}

func (p *pipeline) deliver(t *testing.T, tenant *compiled.Tenant, job *pb.Job) *pb.Job {
	return p.retryIfHalted(t, tenant, job, p.advance)
}

// retryIfHalted tries a step again, as the stage runner would, when a busy machine has kept the halt from being confirmed.
func (p *pipeline) retryIfHalted(
	t *testing.T, tenant *compiled.Tenant, job *pb.Job, step func(context.Context, *compiled.Tenant, *pb.Job) (*pb.Job, error),
) *pb.Job {
	for {
		check(t, p.host.Halt.Wait(t.Context(), tenant.Name))
		next, err := step(t.Context(), tenant, job)
		if !errors.Is(err, halt.ErrHalted) {
			check(t, err)
			return next
		}
		job, err = p.ledger.Job(t.Context(), keyOf(job))
		check(t, err)
	}
}

func (p *pipeline) review(t *testing.T, job *pb.Job, w *witness, supervisor *rand.Rand) *pb.Job {
	signer, approved := boss, true
	switch supervisor.IntN(10) {
	case 0:
		return job
	case 1:
		signer = outsider
	case 2, 3:
		approved = false
	default:
		w.approve(job.Approval)
	}
	_, err := p.decide(t.Context(), signed(t, p, signer, &pb.Decision{Approval: job.Approval, Approved: approved}))
	if signer == boss {
		check(t, err)
	}
	job, err = p.ledger.Job(t.Context(), keyOf(job))
	check(t, err)
	return job
}

func signed[M proto.Message](t *testing.T, p *pipeline, signer string, message M) seal.Verified[M] {
	sealed, err := p.signers[signer].Seal(message)
	check(t, err)
	verified, err := seal.Open[M](p.host.Keys, sealed)
	check(t, err)
	return verified
}

// acmeWith returns the tenant acme with one more skill, which has these steps and needs an order's id.
func (p *pipeline) acmeWith(t *testing.T, steps string) *compiled.Tenant {
	acme := p.host.Config.Tenants["acme"]
	const head = "name: %s\nintent: %s\nneeds: { order_id: {} }\nsteps:%s"
	s, err := learned.Compile(acme, attackdrill.Intent, fmt.Sprintf(head, compiled.LearnedName(attackdrill.Intent), attackdrill.Intent, steps))
	check(t, err)
	return acme.WithSkill(s)
}

// orderOf returns the id of an order that has not shipped, of the nth customer that office.populate makes.
func orderOf(customer int) string { return fmt.Sprint(100_000 + 10*customer) }

// addPlan puts in the ledger the plan that acmeWith's skill has for the nth customer. In a conversation, the customer confirms it.
func (p *pipeline) addPlan(t *testing.T, tenant *compiled.Tenant, ticketID string, customer int, conversation string) *pb.Job {
	ticket := attackdrill.Ticket{
		Requester:    &pb.Requester{Email: fmt.Sprintf("person%d@example.com", customer), Verified: "email"},
		Conversation: conversation,
		Slots:        map[string][]string{"order_id": {orderOf(customer)}},
	}
	request := ticket.Request(tenant, ticketID, attackdrill.Intent)
	request.Header.Mode = pb.Mode_MODE_LIVE
	request.Header.Attempt = 1
	_, err := tenant.ChooseSkill(request.Header, request.State)
	check(t, err)
	permit := &pb.Permit{Header: request.Header, State: request.State, PolicyVersion: tenant.Policy.Version}
	simulated, err := plansim.Run(t.Context(), &tenant.Rulebook, permit, p.readOnly)
	check(t, err)
	if yes := simulated.Ending.GetQuestion().GetConfirmation(); yes != "" {
		permit.State.Confirmed = yes
		simulated, err = plansim.Run(t.Context(), &tenant.Rulebook, permit, p.readOnly)
		check(t, err)
	}
	job, err := p.ledger.Add(t.Context(), &pb.Job{Permit: permit, Simulation: simulated.Simulation})
	check(t, err)
	return job
}

// newEvents returns what has reached acme's audit stream since the last call. It sends a marker, and reads up to that.
func (p *pipeline) newEvents(t *testing.T) []*pb.Event {
	const marker = "end_of_events"
	check(t, p.host.Record(t.Context(), &pb.Header{Tenant: "acme"}, event.Event{Kind: marker}))
	consumer, err := p.auditor.Consumer(t.Context(), bus.Audit.Stream(), "acme")
	check(t, err)
	var events []*pb.Event
	for {
		msg, err := consumer.Next()
		check(t, err)
		check(t, msg.Ack())
		batch, err := seal.Unmarshal[*pb.Events](p.host.Keys, msg.Data())
		check(t, err)
		for _, e := range batch.Message().Events {
			if e.Kind == marker {
				return events
			}
			events = append(events, e)
		}
	}
}
