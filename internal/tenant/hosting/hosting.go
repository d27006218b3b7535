// Package hosting starts a service for the tenants of a compiled folder.
package hosting

import (
	"context"

	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Host is what every service is given: its running instance, the folder, and the skills that its tenants have learned.
type Host struct {
	*service.Instance
	Config  *compiled.Folder
	Learned *learned.Skills
}

// A Service is one service's own work. It calls Host.Ready once it takes messages, and returns when ctx ends.
type Service func(ctx context.Context, h *Host) error

// Run makes this process an instance of the named service, with its health and metrics on the given address.
func Run(ctx context.Context, c *compiled.Folder, name, address string, workers int, work Service) error {
	options := service.Options{
		Name: name, Address: address, Workers: workers,
		Bus: c.BusOptions(), OTLPEndpoint: c.Telemetry.OTLPEndpoint, ConfigDigests: map[string]string{},
	}
	for name, t := range c.Tenants {
		options.ConfigDigests[name] = t.Digest
	}
	return service.Run(ctx, options, func(ctx context.Context, instance *service.Instance) error {
		skills, err := learned.Open(ctx, c, instance.Client)
		if err != nil {
			return err
		}
		if err := skills.Resign(ctx); err != nil {
			return err
		}
		return work(ctx, &Host{instance, c, skills})
	})
}

// Tenant returns the tenant of a ticket that a stage has verified. If the header names a learned skill, the tenant
// has that skill for as long as it is active. Each stage asks anew, so a suspension also stops the tickets on their way.
func (h *Host) Tenant(ctx context.Context, header *pb.Header) (*compiled.Tenant, error) {
	t := h.Config.Tenants[header.GetTenant()]
	if !learned.NamedIn(header) {
		return t, nil
	}
	return h.Learned.WithActive(ctx, t, header.GetIntent())
}
