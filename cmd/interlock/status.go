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
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the halt state, the running instances and the queues",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.status(cmd.Context()) },
	}
}

func (a *app) status(ctx context.Context) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	return withClient(ctx, config, seal.Ops, nil, func(ops *bus.Client) error {
		status, err := readStatus(ctx, config, ops)
		if err != nil {
			return err
		}
		return a.print(status.object(), "%s", status.text())
	})
}

// A systemStatus is what `status` prints.
type systemStatus struct {
	halts      []halt.State
	instances  []*pb.Instance
	busAddress string
	// lag counts the waiting messages, by tenant and then by queue.
	lag map[string]map[string]uint64
}

// intakeQueue is the name under which status shows a tenant's stream of incoming tickets.
const intakeQueue = "intake"

func readStatus(ctx context.Context, config *settings.Settings, ops *bus.Client) (systemStatus, error) {
	halts, err := halt.InForce(ctx, ops)
	if err != nil {
		return systemStatus{}, fmt.Errorf("reading the halts: %w", err)
	}
	instances, err := service.Census(ctx, ops.Conn, instanceTimeout, nil)
	if err != nil {
		return systemStatus{}, fmt.Errorf("asking which services are running: %w", err)
	}
	address, _ := bus.Address(config.BusOptions()) // ops has just connected with this address
	lag := map[string]map[string]uint64{}
	for _, tenant := range config.TenantNames {
		if lag[tenant], err = readLag(ctx, config, ops, tenant); err != nil {
			return systemStatus{}, err
		}
	}
	return systemStatus{halts: halts, instances: instances, busAddress: address, lag: lag}, nil
}

// readLag counts a tenant's waiting messages in each queue. It leaves out the queues that the bus doesn't have yet,
// and the intake if this folder lacks ingest's password for the tenant's account.
func readLag(ctx context.Context, config *settings.Settings, ops *bus.Client, tenant string) (map[string]uint64, error) {
	lag := map[string]uint64{}
	if tenantAccount, err := bus.ConnectEdge(config.BusOptions(), tenant); err == nil {
		defer tenantAccount.Close()
		if count, err := tenantAccount.Backlog(ctx, bus.TicketStream(tenant)); err == nil {
			lag[intakeQueue] = count
		}
	}
	for _, queue := range bus.Queues {
		count, err := ops.Lag(ctx, queue, tenant)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading the length of %s's %s queue: %w", tenant, queue, err)
		}
		lag[string(queue)] = count
	}
	return lag, nil
}

func haltsEverything(state halt.State) bool {
	tenant, toolName := state.Scope.Names()
	return tenant == "" && toolName == ""
}

func (s systemStatus) object() object {
	result := object{"halted": false, "instances": protoJSONList(s.instances), "queued": s.queued(), "lag": s.lag}
	halts := []object{}
	for _, state := range s.halts {
		tenant, toolName := state.Scope.Names()
		halts = append(halts, object{"tenant": tenant, "tool": toolName, "halted_at": state.StoredAt, "reason": state.Reason})
		if haltsEverything(state) {
			result["halted"] = true
			result["halted_at"] = state.StoredAt
			result["reason"] = state.Reason
		}
	}
	result["halts"] = halts
	if len(s.instances) > 0 { // with no instances, the bus may be a temporary one that this command started
		result["bus"] = s.busAddress
	}
	return result
}

// queued sums each queue's lag over the tenants. Each tenant's intake is a separate stream, and stays separate.
func (s systemStatus) queued() map[string]uint64 {
	totals := map[string]uint64{}
	for tenant, queues := range s.lag {
		for queue, count := range queues {
			if queue == intakeQueue {
				queue += "." + tenant
			}
			totals[queue] += count
		}
	}
	return totals
}

func (s systemStatus) text() string {
	text := "Running."
	if len(s.instances) == 0 {
		text = "No service is running; `interlock up` starts them."
	}
	for _, state := range s.halts {
		since := state.StoredAt.Format(time.RFC3339)
		if haltsEverything(state) { // this halt comes first, and replaces the headline
			text = "Halted since " + since + "." + field("reason", state.Reason)
		} else {
			text += field("halted", strings.TrimSuffix(fmt.Sprintf("%s, since %s: %s", state.Scope, since, state.Reason), ": "))
		}
	}
	for _, instance := range s.instances {
		process := fmt.Sprintf("%s  pid %d  http://%s", instance.Id, instance.Pid, instance.Http)
		text += field(instance.Service, process+describeCallsInFlight(instance.CallsInFlight))
	}
	if len(s.instances) > 0 {
		text += field("missing", strings.Join(service.Missing(seal.Services, s.instances), ", "))
		text += field("bus", s.busAddress)
	}
	for tenant, queues := range yamlfile.Sorted(s.lag) {
		text += describeLag(tenant, queues)
	}
	return text
}

// describeLag is empty if none of the tenant's messages wait.
func describeLag(tenant string, queues map[string]uint64) string {
	var waiting []string
	for queue, count := range yamlfile.Sorted(queues) {
		if count > 0 {
			waiting = append(waiting, fmt.Sprintf("%s %d", queue, count))
		}
	}
	if len(waiting) == 0 {
		return ""
	}
	return field("queued", tenant+": "+strings.Join(waiting, ", "))
}
