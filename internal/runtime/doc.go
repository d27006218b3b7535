// Package runtime is the layer that every service stands on: the bus client and its topology (bus), signed records on the bus
// (records), signatures (seal), the halt, the stage runner (stage), a process's health (service), telemetry and sign-in (login).
//
// Code belongs here if it moves, signs or observes messages, whatever a tenant's folder says.
package runtime
