// Package sandbox simulates each permitted skill and signs the effects that it predicts.
// It can only read.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/reading"
	"github.com/interlock/interlock/internal/rehearsal"
	"github.com/interlock/interlock/internal/service"
	"github.com/interlock/interlock/internal/stage"
	"github.com/interlock/interlock/internal/tool"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type sandbox struct {
	host     *service.Host
	harmless tool.Caller
}

// Run is the sandbox service.
func Run(ctx context.Context, h *service.Host) error {
	readers, err := reading.OpenAll(ctx, h.Config)
	if err != nil {
		return err
	}
	defer readers.Close()
	s := sandbox{host: h, harmless: h.Halt.Guard(readers.Call)}
	if err := errors.Join(bus.Answer(ctx, h.Party, bus.Trials, s.try), bus.Answer(ctx, h.Party, bus.DryRequests, s.dryRun),
		bus.Answer(ctx, h.Party, bus.Customers, s.findCustomers)); err != nil {
		return err
	}
	return stage.Stage[*pb.Permit]{Queue: bus.Sandbox, Handle: s.simulate}.Run(ctx, h)
}

func (s sandbox) simulate(ctx context.Context, d *stage.Delivery[*pb.Permit]) (bus.Message, error) {
	r, err := rehearsal.Run(ctx, d.Tenant, d.Message(), s.harmless)
	sim := r.Simulation
	d.Reads = sim.Reads
	for _, read := range sim.Reads {
		d.Note(event.Event{
			Kind: event.Read, Tool: read.Tool, Facts: event.Facts{"step": read.Step},
			Customer: sim.Customer, Personal: event.Personal{"call": read},
		})
	}
	if stop, ok := outcome.AsStop(err); ok && stop.Reason == outcome.StepFailed {
		s.host.Library.Report(ctx, d.Header, pb.SkillReport_KIND_STEP_FAILED)
	}
	if err != nil {
		return nil, err
	}
	d.Note(event.Event{
		Kind: event.Simulated, Facts: event.Facts{"is_simulation": "true"},
		Customer: sim.Customer, Personal: event.Personal{"predicted": &pb.Simulation{Effects: sim.Effects}},
	})
	if d.Header.Mode != pb.Mode_MODE_LIVE {
		return d.End(draft(r, d.Tenant.Shadow.Note)), nil
	}
	sim.RunId = rand.Text()
	return &pb.Plan{Header: d.Header, Permit: d.Sealed(), Simulation: sim}, nil
}
