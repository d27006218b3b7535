// Package risk decides whether a skill may run for a ticket, and signs a permit if so.
// What the skill's data may flow into was settled when it was compiled.
package risk

import (
	"context"
	"strings"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/service"
	"github.com/interlock/interlock/internal/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Run is the risk service.
func Run(ctx context.Context, h *service.Host) error {
	return stage.Stage[*pb.Request]{Queue: bus.Risk, Handle: gate}.Run(ctx, h)
}

func gate(_ context.Context, d *stage.Delivery[*pb.Request]) (bus.Message, error) {
	t, h, state := d.Tenant, d.Header, d.Message().GetState()
	s, err := t.Admit(h, state)
	if err != nil {
		return nil, err
	}
	var tools []string
	for _, t := range s.Tools {
		tools = append(tools, t.Name+":"+t.Risk.String())
	}
	d.Note(event.Event{Kind: event.Permitted, Facts: event.Facts{"tools": strings.Join(tools, " "), "policy": t.Policy.Version}})
	return &pb.Permit{Header: h, State: state, PolicyVersion: t.Policy.Version}, nil
}
