// Package backends tests the binary against each kind of back end: SQLite, PostgreSQL,
// a Stripe-style API and MCP servers. Every tenant runs the skill in examples/stripe.
package backends
