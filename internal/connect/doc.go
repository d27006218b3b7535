// Package connect is the layer that speaks to other people's systems: a tenant's databases, APIs and MCP servers (backend, and
// readonly for the calls that change nothing), its documents (knowledge), and its helpdesk.
//
// Code belongs here if it knows a protocol and decides nothing. A new helpdesk is a file in package helpdesk, and the protocol
// of a new kind of tool is a file in package backend. Each package's comment lists the steps.
package connect
