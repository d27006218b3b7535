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

// confirmStep runs a skill's own `confirm`, which states the writes among the later steps.
func (r *run) confirmStep(ctx context.Context, s *step, later []step) (over bool, err error) {
	if r.leftToSupervisor(later) {
		return false, nil
	}
	text, err := r.render(s)
	if err != nil {
		return true, err
	}
	return r.confirm(ctx, text, r.stated(later))
}

// confirmInferred is called before each step. If a slot was guessed, and these steps are about to begin
// the writes of which one may change a record, it has the customer confirm the guess. That states no write.
func (r *run) confirmInferred(ctx context.Context, steps []step) (over bool, err error) {
	mayChangeRecord := func(s step) bool { return r.mayRun(s) && s.tool.Writes() && !s.tool.Builtin() }
	next := steps[0].tool
	if len(r.inferred) == 0 || next == nil || !next.Writes() || !slices.ContainsFunc(steps, mayChangeRecord) || r.leftToSupervisor(steps) {
		return false, nil
	}
	if r.in.ConfirmText == "" {
		return true, outcome.Stopf(outcome.NoLanguage, "there is no `confirm` notice in %s", r.subject.Language)
	}
	return r.confirm(ctx, r.in.ConfirmText, nil)
}

// leftToSupervisor reports whether a question is pointless, because no answer can come and a supervisor will be asked instead.
func (r *run) leftToSupervisor(steps []step) bool {
	if r.in.CanAnswer || r.skill.AllowsUnasked || !slices.ContainsFunc(steps, r.mayNeedConsent) {
		return false
	}
	r.inferred = nil
	return true
}

func (r *run) mayRun(s step) bool {
	applies, err := s.when.Holds(r.vars) // which fails if it depends on a step that is yet to come
	return s.tool != nil && (applies || err != nil)
}

func (r *run) mayNeedConsent(s step) bool { return r.mayRun(s) && s.tool.NeedsConsent() }

// stated returns, by step, the arguments that a confirmation shows. In format 1 it needn't show any.
func (r *run) stated(steps []step) map[string]map[string]string {
	writes := map[string]map[string]string{}
	for _, s := range steps {
		if r.skill.AllowsUnasked || !r.mayNeedConsent(s) {
			continue
		}
		if args, err := r.args(&s); err == nil { // otherwise the step fails, if it runs
			writes[s.id] = argTexts(s.tool, args)
		}
	}
	return writes
}

// confirm ends the run with a question, unless the customer has said yes to this very one.
// So a yes covers no other skill, no other order, and no amount that has changed since.
func (r *run) confirm(ctx context.Context, text string, writes map[string]map[string]string) (over bool, err error) {
	for _, candidate := range r.inferred {
		text += "\n- " + r.describe(candidate)
	}
	r.inferred = nil
	meaning := []any{r.skill.Version, text, r.in.State.GetUntrustedSlots()}
	if !r.skill.AllowsUnasked {
		meaning = append(meaning, r.in.Tenant, r.in.Customer, writes)
	}
	q := &pb.Question{Confirmation: yamlfile.Version(meaning...)}
	if r.in.State.GetConfirmed() != q.Confirmation {
		return true, r.ask(ctx, "confirmation", text, q)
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
