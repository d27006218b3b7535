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

// An execution is one run of a frozen job's skill. After a crash, the next execution starts from the first step again,
// and takes the results of finished writes from the ledger.
type execution struct {
	*executor
	tenant *compiled.Tenant
	job    *pb.Job
	// done holds the effects that have succeeded so far.
	done []*pb.Effect
	// wrote is set from the first write on. A real result may then have replaced a predicted one.
	wrote bool
	// wroteWithConsent is set from the first write on whose tool needs the customer's consent.
	wroteWithConsent bool
}

// execute runs a frozen job's skill to its end, and returns the job ended.
func (e *executor) execute(ctx context.Context, tenant *compiled.Tenant, job *pb.Job) (*pb.Job, error) {
	skill, err := plansim.Skill(&tenant.Rulebook, job.Permit)
	if err != nil {
		return nil, err
	}
	if !tenant.Executes(skill.Name) {
		return nil, errShadow
	}
	x := &execution{executor: e, tenant: tenant, job: job}
	ending, err := skill.Run(ctx, plansim.Input(&tenant.Rulebook, job.Permit, job.Frozen.Customer), x.call)
	if err != nil {
		return nil, err
	}
	ending.Effects = plansim.Public(x.done)
	return e.ledger.Finish(ctx, keyOf(job), ending)
}

// call is the skill's only way to a tool.
func (x *execution) call(ctx context.Context, call tool.Call) ([]value.Row, error) {
	if !call.Tool.Writes() {
		return x.frozenRead(call)
	}
	effect, err := x.plannedEffect(call)
	if err != nil {
		return nil, err
	}
	// Ingest checks the conversation itself before a reply. A write that was sent before a crash must get its result regardless.
	inConversation := x.job.Permit.Header.ConversationId != ""
	if inConversation && !call.Tool.Builtin() && !ledger.Sent(x.job, call.Step) {
		if err := x.checkConversation(ctx, call.Tool); err != nil {
			return nil, err
		}
	}
	// Nothing is sent until the audit stream has acknowledged this event.
	if err := x.audit(ctx, x.effectEvent(event.EffectStarted, effect, event.Personal{"args": effect.Args})); err != nil {
		return nil, err
	}

	var rows []value.Row
	if call.Tool.Builtin() {
		// A reply or a note is not sent from here: it goes out in the outcome. This call only checks the halt.
		rows, err = x.readOnly(ctx, call)
	} else {
		rows, err = x.write(ctx, call, effect)
	}
	if err != nil {
		return nil, err
	}
	x.done = append(x.done, effect)
	return rows, nil
}

// frozenRead returns what a step read when the job was frozen. A fresh read might see the job's own writes.
func (x *execution) frozenRead(call tool.Call) ([]value.Row, error) {
	reads := x.job.Frozen.Reads
	i := slices.IndexFunc(reads, func(read *pb.Read) bool { return read.Step == call.Step })
	if i < 0 {
		return nil, call.Failf("the read is not in the frozen plan")
	}
	return call.FromWire(reads[i].Rows)
}

// plannedEffect returns the effect of a call, or stops the job if the frozen plan doesn't allow that call.
func (x *execution) plannedEffect(call tool.Call) (*pb.Effect, error) {
	effects := x.job.Frozen.Effects
	i := slices.IndexFunc(effects, func(effect *pb.Effect) bool { return effect.Step == call.Step })
	if i < 0 {
		return nil, outcome.Stopf(outcome.RecordsChanged, "step %s was not in the simulated plan", call.Step)
	}
	frozen := effects[i]
	effect := &pb.Effect{Step: call.Step, Tool: call.Tool.Name, Risk: frozen.Risk, Args: call.WireArgs()}
	if !sameCall(effect, frozen) && !x.argsMayDiffer(call, frozen) {
		return nil, outcome.Stopf(outcome.RecordsChanged, "step %s would have other arguments than were simulated", call.Step)
	}
	return effect, nil
}

// argsMayDiffer reports whether a call may run with other arguments than were predicted, such as an id that an earlier write
// returned. It may only after a write, at Medium risk, with any consent that it needs, and if policy reserves the same for it.
func (x *execution) argsMayDiffer(call tool.Call, frozen *pb.Effect) bool {
	if !x.wrote || frozen.Risk != tool.Medium.String() {
		return false
	}
	if call.Tool.NeedsConsent() && !call.Confirmed && !x.tenant.Vocabulary.FirstFormat {
		return false
	}
	predictedArgs, err := call.Tool.Params.Row(frozen.Args.AsMap())
	if err != nil {
		return false
	}
	predicted := call
	predicted.Args = predictedArgs
	return reflect.DeepEqual(x.tenant.Policy.Judge(call), x.tenant.Policy.Judge(predicted))
}

// write makes a call that changes another system, and audits its result.
func (x *execution) write(ctx context.Context, call tool.Call, effect *pb.Effect) ([]value.Row, error) {
	x.wrote = true
	if call.Tool.NeedsConsent() {
		x.wroteWithConsent = true
	}
	result, err := x.dispatch(ctx, call, effect)
	if err != nil {
		return nil, err
	}
	if err := x.audit(ctx, x.resultEvent(effect, result)); err != nil {
		return nil, err
	}
	return call.FromWriteResult(result)
}

func (x *execution) audit(ctx context.Context, e event.Event) error {
	return x.host.Record(ctx, x.job.Permit.Header, e)
}

func (x *execution) resultEvent(effect *pb.Effect, result *pb.WriteResult) event.Event {
	kind := event.EffectDone
	switch {
	case result.Failure != "":
		kind = event.EffectFailed
	case result.Pending != "":
		kind = event.EffectPending
	}
	return x.effectEvent(kind, effect, event.Personal{"result": result})
}

func (x *execution) effectEvent(kind event.Kind, effect *pb.Effect, personal event.Personal) event.Event {
	facts := event.Facts{"step": effect.Step, "risk": effect.Risk}
	if x.job.Approval != nil {
		facts["approval"] = x.job.Approval.Id
	}
	if x.job.Permit.State.GetConfirmed() != "" {
		facts["confirmed"] = "true"
	}
	return event.Event{Kind: kind, Tool: effect.Tool, Facts: facts, Customer: x.job.Frozen.Customer, Personal: personal}
}
