// Package sandbox simulates each permitted skill and signs the effects that it predicts.
// It holds only the credentials for reading. It also answers the questions that need those credentials and change nothing.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type sandbox struct {
	host *hosting.Host
	// readOnly runs reads and predicts writes, unless there is a halt.
	readOnly tool.Caller
}

// Run is the sandbox service.
func Run(ctx context.Context, h *hosting.Host) error {
	clients, err := connections.OpenAllReadOnly(ctx, h.Config)
	if err != nil {
		return err
	}
	defer clients.Close()
	s := sandbox{host: h, readOnly: h.Halt.Guard(clients.Call)}
	if err := errors.Join(
		bus.Answer(ctx, h.Client, bus.Trials, s.tryLearnedSkill),
		bus.Answer(ctx, h.Client, bus.DryRequests, s.dryRun),
		bus.Answer(ctx, h.Client, bus.Customers, s.findCustomers),
	); err != nil {
		return err
	}
	return stage.Stage[*pb.Permit]{Queue: bus.Sandbox, Handle: s.simulate}.Run(ctx, h.Instance)
}

// simulate turns a permit into a plan. In shadow mode it ends the ticket with a draft instead.
func (s sandbox) simulate(ctx context.Context, d *stage.Delivery[*pb.Permit]) (bus.Message, error) {
	t, err := s.host.Tenant(ctx, d.Header)
	if err != nil {
		return nil, err
	}
	result, err := plansim.Run(ctx, &t.Rulebook, d.Message(), s.readOnly)
	sim := result.Simulation
	d.Reads = sim.Reads
	for _, read := range sim.Reads {
		d.Note(event.Event{
			Kind: event.Read, Tool: read.Tool, Facts: event.Facts{"step": read.Step},
			Customer: sim.Customer, Personal: event.Personal{"call": read},
		})
	}
	if stoppedFor(err, outcome.StepFailed) {
		s.host.Learned.Report(ctx, d.Header, pb.SkillReport_KIND_STEP_FAILED)
	}
	if err != nil {
		return nil, err
	}
	d.Note(event.Event{
		Kind: event.Simulated, Facts: event.Facts{"is_simulation": "true"},
		Customer: sim.Customer, Personal: event.Personal{"predicted": &pb.Simulation{Effects: sim.Effects}},
	})
	if d.Header.Mode != pb.Mode_MODE_LIVE {
		return d.End(draft(result, t.ShadowNote)), nil
	}
	sim.RunId = rand.Text() // tells a second simulation of the ticket from a replay of this one
	return &pb.Plan{Header: d.Header, Permit: d.Sealed(), Simulation: sim}, nil
}

func stoppedFor(err error, reason outcome.Reason) bool {
	stop, stopped := outcome.AsStop(err)
	return stopped && stop.Reason == reason
}
