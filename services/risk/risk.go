// Package risk decides whether a skill may run for a ticket, and signs a permit if so. The decision itself is
// rulebook.ChooseSkill. Which of a customer's values may reach which tool was checked when the skill was compiled.
package risk

import (
	"context"
	"strings"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type risk struct{ host *hosting.Host }

// Run is the risk service.
func Run(ctx context.Context, h *hosting.Host) error {
	return stage.Stage[*pb.Request]{Queue: bus.Risk, Handle: risk{h}.gate}.Run(ctx, h.Instance)
}

func (r risk) gate(ctx context.Context, d *stage.Delivery[*pb.Request]) (bus.Message, error) {
	tenant, err := r.host.Tenant(ctx, d.Header)
	if err != nil {
		return nil, err
	}
	state := d.Message().GetState()
	chosen, err := tenant.ChooseSkill(d.Header, state)
	if err != nil {
		return nil, err
	}
	var tools []string
	for _, t := range chosen.Tools {
		tools = append(tools, t.Name+":"+t.Risk.String())
	}
	d.Note(event.Event{Kind: event.Permitted, Facts: event.Facts{"tools": strings.Join(tools, " "), "policy": tenant.Policy.Version}})
	return &pb.Permit{Header: d.Header, State: state, PolicyVersion: tenant.Policy.Version}, nil
}
