package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the halt state, the running instances and the queues",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			return withParty(cmd.Context(), c, seal.Ops, nil, func(ops *bus.Client) error { return a.status(cmd.Context(), c, ops) })
		},
	}
}

func (a *app) status(ctx context.Context, c *settings.Settings, ops *bus.Client) error {
	halts, err := halt.InForce(ctx, ops)
	if err != nil {
		return err
	}
	instances, err := service.Census(ctx, ops.Conn, replyPatience, nil)
	if err != nil {
		return err
	}
	text, listed := "Running.", []object{}
	if len(instances) == 0 {
		text = "No service is running; `interlock up` starts them."
	}
	result := object{"halted": false, "instances": wires(instances)}
	for _, s := range halts {
		tenant, tool := s.Scope.Names()
		listed = append(listed, object{"tenant": tenant, "tool": tool, "halted_at": s.StoredAt, "reason": s.Reason})
		if since := s.StoredAt.Format(time.RFC3339); tenant+tool == "" {
			result["halted"], result["halted_at"], result["reason"] = true, s.StoredAt, s.Reason
			text = "Halted since " + since + "." + field("reason", s.Reason)
		} else {
			text += field("halted", strings.TrimSuffix(fmt.Sprintf("%s, since %s: %s", s.Scope, since, s.Reason), ": "))
		}
	}
	for _, i := range instances {
		text += field(i.Service, fmt.Sprintf("%s  pid %d  http://%s%s", i.Id, i.Pid, i.Http, describeCalls(i.CallsInFlight)))
	}
	if len(instances) > 0 {
		result["bus"], _ = bus.Address(c.BusOptions()) // we are connected to it
		text += field("missing", strings.Join(service.Missing(seal.Services, instances), ", ")) + field("bus", fmt.Sprint(result["bus"]))
	}

	queued, lag := map[string]uint64{}, map[string]map[string]uint64{}
	for _, tenant := range c.TenantNames {
		if lag[tenant], err = lagOf(ctx, c, ops, tenant); err != nil {
			return err
		}
		var waiting []string
		for queue, n := range yamlfile.Sorted(lag[tenant]) {
			if n > 0 {
				waiting = append(waiting, fmt.Sprint(queue, " ", n))
			}
			queued[strings.Replace(queue, "intake", "intake."+tenant, 1)] += n
		}
		if len(waiting) > 0 {
			text += field("queued", tenant+": "+strings.Join(waiting, ", "))
		}
	}
	result["halts"], result["queued"], result["lag"] = listed, queued, lag
	return a.print(result, "%s", text)
}

// lagOf leaves out what the bus doesn't have yet, and the intake if the folder lacks ingest's password for it.
func lagOf(ctx context.Context, c *settings.Settings, ops *bus.Client, tenant string) (map[string]uint64, error) {
	lag := map[string]uint64{}
	if edge, err := bus.ConnectEdge(c.BusOptions(), tenant); err == nil {
		defer edge.Close()
		if n, err := edge.Backlog(ctx, bus.TicketStream(tenant)); err == nil {
			lag["intake"] = n
		}
	}
	for _, q := range bus.Queues {
		if n, err := ops.Lag(ctx, q, tenant); err == nil {
			lag[string(q)] = n
		} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return nil, err
		}
	}
	return lag, nil
}
