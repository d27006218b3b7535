package executor

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

// A pipeline makes risk's and the sandbox's decisions by direct calls, and hands the plan to a real executor.
type pipeline struct {
	*executor
	office  *office
	signers map[string]*seal.Signer
}

// The outsider has a supervisor's key, but none of these tenants.
var boss, outsider = seal.User("admin"), seal.User("outsider")

func startPipeline(t *testing.T) *pipeline {
	p, ctx := &pipeline{office: openOffice(t)}, t.Context()
	c := p.office.config
	c.Bus.Listen, c.Bus.Sync = "127.0.0.1:0", "interval"
	p.signers, _ = sealtest.Keys(t, c.Dir, seal.Executor, seal.Ingest, boss, outsider)
	embedded, err := busserver.Start(c.Settings, slog.Default())
	check(t, err)
	t.Cleanup(embedded.Stop)
	join := func(name string) *bus.Client {
		party, err := bus.Join(c.BusOptions(), name)
		check(t, err)
		t.Cleanup(party.Close)
		return party
	}
	host := &hosting.Host{Instance: &service.Instance{Client: join(seal.Executor), Halt: halt.NewWatch()}, Config: c}
	check(t, bus.Declare(ctx, c.BusOptions()))
	check(t, host.Halt.Start(ctx, host.Client, func() {}))
	// Ingest grants the claim of every ticket that no other stage has ended, and here none does. No yes here is forged.
	ingest := join(seal.Ingest)
	check(t, bus.Answer(ctx, ingest, bus.Claims, func(_ context.Context, claim seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
		c := claim.Message()
		return &pb.ClaimAnswer{Header: c.Header, Granted: true, Consent: &pb.Consent{Confirmation: c.State.Confirmed, AskedIn: c.Header.TicketId}}, nil
	}))
	check(t, ingest.NATS.Flush())

	book, err := openLedger(ctx, c.Settings)
	check(t, err)
	t.Cleanup(func() { book.Close() })
	readers, err := connections.OpenAllReadOnly(ctx, c)
	check(t, err)
	t.Cleanup(readers.Close)
	writer, err := writing.Open(c)
	check(t, err)
	t.Cleanup(writer.Close)
	p.executor = &executor{host: host, ledger: book, harmless: readers.Call, writer: writer}
	return p
}

// run returns a ticket's last outcome. The customer says yes to most questions, and the supervisor approves most plans, unread.
func (p *pipeline) run(t *testing.T, tenant *compiled.Tenant, request *pb.Request, w *witness, supervisor *rand.Rand) *pb.Outcome {
	ctx, h := t.Context(), request.Header
	h.Mode = pb.Mode_MODE_LIVE
	permit := &pb.Permit{Header: h, State: request.State, PolicyVersion: tenant.Policy.Version}
	var r plansim.Result
	_, err := tenant.ChooseSkill(h, request.State)
	if err == nil {
		r, err = plansim.Run(ctx, &tenant.Rulebook, permit, p.harmless)
	}
	if yes := r.Ending.GetQuestion().GetConfirmation(); yes != "" && supervisor.IntN(10) > 0 {
		w.confirm(r.Ending)
		request.State.Confirmed = yes
		r, err = plansim.Run(ctx, &tenant.Rulebook, permit, p.harmless)
	}
	if stop, ok := outcome.AsStop(err); ok {
		return stop.Outcome(outcome.Escalated)
	}
	check(t, err)
	// For a plan that only answers, the executor replays the rehearsal, at several times the cost. A sample of those will do.
	onlyAnswers := !slices.ContainsFunc(r.Simulation.Effects, func(e *pb.Effect) bool { return !tenant.Tools[e.Tool].Builtin() })
	if onlyAnswers && supervisor.IntN(20) > 0 {
		return r.Ending
	}
	w.nothingChanged("the simulation")
	w.tally["cases that reach the executor"]++

	job, err := p.ledger.Admit(ctx, &pb.Job{Permit: permit, Simulation: r.Simulation})
	check(t, err)
	admitted := job
	if job = p.deliver(t, tenant, job); job.Outcome == nil {
		w.nothingChanged("a plan that waits")
		job = p.deliver(t, tenant, p.review(t, job, w, supervisor))
	}
	if supervisor.IntN(10) == 0 { // a slow replica, which still holds the job as it was
		p.deliver(t, tenant, admitted)
	}
	if job.Outcome == nil {
		return outcome.New(outcome.AwaitingApproval, outcome.NeedsApproval)
	}
	return job.Outcome
}

// deliver tries again, as the stage runner would, when a busy machine has kept the halt from being confirmed.
func (p *pipeline) deliver(t *testing.T, tenant *compiled.Tenant, job *pb.Job) *pb.Job {
	for {
		check(t, p.host.Halt.Wait(t.Context(), tenant.Name))
		next, err := p.advance(t.Context(), tenant, job)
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
	sealed, err := p.signers[signer].Seal(&pb.Decision{Approval: job.Approval, Approved: approved})
	check(t, err)
	decision, err := seal.Open[*pb.Decision](p.host.Keys, sealed)
	check(t, err)
	if _, err := p.decide(t.Context(), decision); signer == boss {
		check(t, err)
	}
	job, err = p.ledger.Job(t.Context(), keyOf(job))
	check(t, err)
	return job
}
