package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// findCustomers tells an erasure which customers have an e-mail address, phone number or id.
// The sandbox does the look-up because it has the credentials and obeys the halt.
func (s sandbox) findCustomers(ctx context.Context, verified seal.Verified[*pb.CustomerQuery]) (*pb.CustomerMatch, error) {
	q := verified.Message()
	t := s.host.Config.Tenants[q.Tenant]
	if t == nil || t.Lookups[q.Field] == nil {
		return nil, fmt.Errorf("the sandbox has no look-up by %s for the tenant %q", q.Field, q.Tenant)
	}
	lookup := t.Lookups[q.Field]
	call := tool.Call{Subject: tool.Subject{Tenant: t.Name}, Step: "customer", Tool: lookup, Args: value.Row{q.Field: q.Value}}
	rows, err := s.readOnly(ctx, call)
	if stoppedFor(err, outcome.StepFailed) { // a look-up fails if several customers match, so ask for a list
		asList := *lookup
		asList.Many = true
		call.Tool = &asList
		rows, err = s.readOnly(ctx, call)
	}
	switch {
	case stoppedFor(err, outcome.StepFailed):
		return &pb.CustomerMatch{Refused: true}, nil
	case stoppedFor(err, outcome.ToolHalted) || errors.Is(err, halt.ErrHalted):
		return nil, fmt.Errorf("%s is not called during a halt", lookup.Name)
	case err != nil:
		return nil, fmt.Errorf("the back end of %s failed", lookup.Name) // the error's text may hold an address or a credential
	}
	match := &pb.CustomerMatch{}
	for _, row := range rows {
		if id, _ := row["id"].(string); id != "" {
			match.Customers = append(match.Customers, id)
		}
	}
	return match, nil
}
