package skill

import (
	"context"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// writeArgs holds the arguments of some writes as text, by step id and then by parameter.
type writeArgs map[string]map[string]string

// confirmStep runs a skill's own `confirm`, which states the writes among the later steps.
func (r *run) confirmStep(ctx context.Context, s *step, later []step) (over bool, err error) {
	if r.goesToSupervisor(later) {
		r.inferred = nil
		return false, nil
	}
	text, err := r.render(s)
	if err != nil {
		return true, err
	}
	return r.confirm(ctx, text, r.statedWrites(later))
}

// confirmInferred is called before each step, with that step and those after it. If a slot was inferred, the next step writes,
// and some step may change a record, it asks the customer whether the inferred value is the one that they mean.
// That question shows no write's arguments, so a yes to it is no consent to a write.
func (r *run) confirmInferred(ctx context.Context, steps []step) (over bool, err error) {
	mayChangeRecord := func(s step) bool { return r.mayRun(s) && s.tool.Writes() && !s.tool.Builtin() }
	next := steps[0].tool
	nextWrites := next != nil && next.Writes()
	if len(r.inferred) == 0 || !nextWrites || !slices.ContainsFunc(steps, mayChangeRecord) {
		return false, nil
	}
	if r.goesToSupervisor(steps) {
		r.inferred = nil
		return false, nil
	}
	if r.in.ConfirmText == "" {
		return true, outcome.Stopf(outcome.NoLanguage, "there is no `confirm` notice in %s", r.subject.Language)
	}
	return r.confirm(ctx, r.in.ConfirmText, nil)
}

// goesToSupervisor reports whether a confirmation is pointless: no answer can come, so a supervisor will be asked instead.
func (r *run) goesToSupervisor(steps []step) bool {
	return !r.in.CanAnswer && !r.skill.FirstFormat && slices.ContainsFunc(steps, r.mayNeedConsent)
}

// mayRun reports whether a later step may call its tool. A `when` that depends on a step yet to come
// can't be evaluated, and counts as true.
func (r *run) mayRun(s step) bool {
	applies, err := s.when.Holds(r.vars)
	return s.tool != nil && (applies || err != nil)
}

func (r *run) mayNeedConsent(s step) bool { return r.mayRun(s) && s.tool.NeedsConsent() }

// statedWrites returns the arguments that a confirmation shows, of the writes that follow it.
// In a folder of format 1, a confirmation needn't show any.
func (r *run) statedWrites(steps []step) writeArgs {
	writes := writeArgs{}
	for _, s := range steps {
		if r.skill.FirstFormat || !r.mayNeedConsent(s) {
			continue
		}
		if args, err := r.args(&s); err == nil { // otherwise the step fails, if it runs
			writes[s.id] = argTexts(s.tool, args)
		}
	}
	return writes
}

// confirm ends the run with a question, unless the customer has said yes to this very one.
// A question is identified by a digest of the skill, its text, the slots and the writes. So a yes covers no other skill,
// no other order, and no amount that has changed since.
func (r *run) confirm(ctx context.Context, text string, writes writeArgs) (over bool, err error) {
	for _, candidate := range r.inferred {
		text += "\n- " + r.describe(candidate)
	}
	r.inferred = nil
	parts := []any{r.skill.Version, text, r.in.State.GetUntrustedSlots()}
	if !r.skill.FirstFormat {
		parts = append(parts, r.in.Tenant, r.in.Customer, writes)
	}
	question := &pb.Question{Confirmation: yamlfile.Version(parts...)}
	if r.in.State.GetConfirmed() != question.Confirmation {
		return true, r.ask(ctx, "confirmation", text, question)
	}
	r.agreed = writes
	return false, nil
}

// hasAgreed reports whether the customer has said yes to a step with exactly these arguments.
func (r *run) hasAgreed(step string, t *tool.Tool, args value.Row) bool {
	agreed, stated := r.agreed[step]
	return stated && maps.Equal(agreed, argTexts(t, args))
}

func argTexts(t *tool.Tool, args value.Row) map[string]string {
	texts := map[string]string{}
	for name, arg := range args {
		texts[name] = t.Params[name].Type.Text(arg)
	}
	return texts
}
