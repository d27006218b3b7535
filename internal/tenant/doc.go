// Package tenant is the layer that reads the operator's folder. Package settings reads interlock.yaml, compiler reads each
// tenant's files, and compiled holds the result. The others put a compiled tenant to work: hosting starts a service for it,
// connections reaches its systems, learned holds its learned skills, and dryticket tries one ticket without the bus.
//
// This is the lowest layer that sees the whole configuration. It hands the layers below small option structs.
package tenant
