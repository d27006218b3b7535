package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/halt"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/service"
	"github.com/interlock/interlock/internal/source"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the halt state, the running instances and the queues",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.LoadSettings(a.dir)
			if err != nil {
				return err
			}
			return withParty(cmd.Context(), c, seal.Ops, nil, func(ops *bus.Party) error { return a.status(cmd.Context(), c, ops) })
		},
	}
}

func (a *app) status(ctx context.Context, c *config.Config, ops *bus.Party) error {
	state, err := halt.Read(ctx, ops)
	if err != nil {
		return err
	}
	instances, err := service.Census(ctx, ops.Conn, replyPatience, nil)
	if err != nil {
		return err
	}
	result := object{"halted": state.Halted, "instances": wires(instances)}
	text := "Running."
	switch {
	case state.Halted:
		result["halted_at"], result["reason"] = state.StoredAt, state.Reason
		text = "Halted since " + state.StoredAt.Format(time.RFC3339) + "." + field("reason", state.Reason)
	case len(instances) == 0:
		text = "No service is running; `interlock up` starts them."
	}
	for _, i := range instances {
		text += field(i.Service, fmt.Sprintf("%s  pid %d  http://%s%s", i.Id, i.Pid, i.Http, describeCalls(i.CallsInFlight)))
	}
	if len(instances) > 0 {
		result["bus"], _ = bus.Address(c) // we are connected to it
		text += field("missing", strings.Join(service.Missing(seal.Services, instances), ", ")) + field("bus", fmt.Sprint(result["bus"]))
	}

	queued, waiting := map[string]uint64{}, []string{}
	count := func(name string, conn bus.Conn, stream string) error {
		n, err := conn.Backlog(ctx, stream)
		if queued[name] = n; n > 0 {
			waiting = append(waiting, fmt.Sprintf("%s %d", name, n))
		}
		return err
	}
	for tenant := range source.Sorted(c.Tenants) {
		if edge, err := bus.ConnectEdge(c, tenant); err == nil { // a tenant may be newer than the bus
			_ = count("intake."+tenant, edge, bus.TicketStream(tenant))
			edge.Close()
		}
	}
	for _, q := range bus.Queues {
		if err := count(string(q), ops.Conn, q.Stream()); err != nil {
			return err
		}
	}
	result["queued"] = queued
	return a.print(result, "%s", text+field("queued", strings.Join(waiting, ", ")))
}
