package executor

import (
	"context"
	"reflect"
	"slices"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// A performance is one run of a frozen plan. It never reads afresh, since it might read its own writes.
type performance struct {
	*executor
	tenant *compiled.Tenant
	job    *pb.Job
	done   []*pb.Effect
	// wrote is set once a real result may have replaced a predicted one, and changed once that was of a write that needs consent.
	wrote, changed bool
}

// perform returns the outcome of a plan that ran to its end.
func (e *executor) perform(ctx context.Context, t *compiled.Tenant, job *pb.Job) (*pb.Outcome, error) {
	s, err := plansim.Skill(&t.Rulebook, job.Permit)
	if err != nil {
		return nil, err
	}
	if !t.Executes(s.Name) {
		return nil, errShadow
	}
	p := &performance{executor: e, tenant: t, job: job}
	ending, err := s.Run(ctx, plansim.Input(&t.Rulebook, job.Permit, job.Frozen.Customer), p.call)
	if err != nil {
		return nil, err
	}
	ending.Effects = plansim.Public(p.done)
	return ending, nil
}

func (p *performance) call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	if !call.Tool.Writes() {
		i := slices.IndexFunc(p.job.Frozen.Reads, func(r *pb.Read) bool { return r.Step == call.Step })
		if i < 0 {
			return nil, call.Failf("the read is not in the frozen plan")
		}
		return call.FromWire(p.job.Frozen.Reads[i].Rows)
	}
	effect, err := p.planned(call)
	if err != nil {
		return nil, err
	}
	// Ingest makes the same check for a reply. A write that was sent before a crash must be seen through.
	if p.job.Permit.Header.ConversationId != "" && !call.Tool.Builtin() && !ledger.Sent(p.job, call.Step) {
		if err := p.heedConversation(ctx, call.Tool); err != nil {
			return nil, err
		}
	}
	// Nothing is dispatched until the audit stream has acknowledged this.
	if err := p.host.Record(ctx, p.job.Permit.Header, p.effectEvent(event.EffectStarted, effect, event.Personal{"args": effect.Args})); err != nil {
		return nil, err
	}
	var rows []value.Row
	if call.Tool.Builtin() {
		rows, err = p.harmless(ctx, call) // the outcome carries it out, but a halt still stops it here
	} else {
		rows, err = p.write(ctx, call, effect)
	}
	if err == nil {
		p.done = append(p.done, effect)
	}
	return rows, err
}

// heedConversation is the last check before a write. Once the plan has changed a record, only a retraction or an agent stops it.
func (p *performance) heedConversation(ctx context.Context, next *tool.Tool) error {
	answer, err := p.ownTicket(ctx, p.job, false)
	if err != nil || p.changed {
		return err
	}
	look := needsLook(p.tenant, p.job, answer.FollowUps)
	if p.wrote && next.NeedsConsent() { // after a harmless write, it is too late to start over
		job, err := p.ledger.Job(ctx, keyOf(p.job))
		if err == nil && (look || job.Overtaken) {
			return outcome.Stopf(outcome.WithPerson, "the customer wrote again before %s could run", next.Name)
		}
		return err
	}
	if p.wrote || !look {
		return nil
	}
	if _, err := p.ledger.Unclaim(ctx, keyOf(p.job)); err != nil {
		return err
	}
	return ledger.ErrUnclaimed
}

// planned returns the effect for a call that the frozen plan allows. Its arguments may differ from the
// prediction only after a real write, at Medium, and where that changes nothing that was reserved.
func (p *performance) planned(call tool.Call) (*pb.Effect, error) {
	i := slices.IndexFunc(p.job.Frozen.Effects, func(e *pb.Effect) bool { return e.Step == call.Step })
	if i < 0 {
		return nil, outcome.Stopf(outcome.RecordsChanged, "step %s was not in the simulated plan", call.Step)
	}
	frozen := p.job.Frozen.Effects[i]
	effect := &pb.Effect{Step: call.Step, Tool: call.Tool.Name, Risk: frozen.Risk, Args: call.WireArgs()}
	if sameCall(effect, frozen) {
		return effect, nil
	}
	predicted := call
	args, err := call.Tool.Params.Row(frozen.Args.AsMap())
	predicted.Args = args
	confirmed := call.Confirmed || !call.Tool.NeedsConsent() || p.tenant.Vocabulary.AllowUnasked
	if err != nil || !p.wrote || !confirmed || frozen.Risk != tool.Medium.String() || !reflect.DeepEqual(p.tenant.Policy.Judge(call), p.tenant.Policy.Judge(predicted)) {
		return nil, outcome.Stopf(outcome.RecordsChanged, "step %s would have other arguments than were simulated", call.Step)
	}
	return effect, nil
}

func (p *performance) write(ctx context.Context, call tool.Call, effect *pb.Effect) ([]value.Row, error) {
	p.wrote, p.changed = true, p.changed || call.Tool.NeedsConsent()
	result, err := p.dispatch(ctx, call, effect)
	if err != nil {
		return nil, err
	}
	if err := p.host.Record(ctx, p.job.Permit.Header, p.resultEvent(effect, result)); err != nil {
		return nil, err
	}
	return call.FromWriteResult(result)
}

func (p *performance) resultEvent(effect *pb.Effect, result *pb.WriteResult) event.Event {
	kind := event.EffectDone
	switch {
	case result.Failure != "":
		kind = event.EffectFailed
	case result.Pending != "":
		kind = event.EffectPending
	}
	return p.effectEvent(kind, effect, event.Personal{"result": result})
}

func (p *performance) effectEvent(kind event.Kind, effect *pb.Effect, personal event.Personal) event.Event {
	facts := event.Facts{"step": effect.Step, "risk": effect.Risk}
	if p.job.Approval != nil {
		facts["approval"] = p.job.Approval.Id
	}
	if p.job.Permit.State.GetConfirmed() != "" {
		facts["confirmed"] = "true"
	}
	return event.Event{Kind: kind, Tool: effect.Tool, Facts: facts, Customer: p.job.Frozen.Customer, Personal: personal}
}
